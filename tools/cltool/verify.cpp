#include <variant>

#include "bench/gemm_bench.hpp"
#include "cases/gemm_sweep.hpp"
#include "cases/integer_product.hpp"
#include "commands.hpp"
#include "peers/peers.hpp"
#include "support/progress.hpp"

namespace cltool {
namespace {

struct Finding {
  double error, allowed;
  std::string remark = {};
};

template <class Case>
void verify_all(const std::vector<Case>& cases, const std::function<Finding(const Case&)>& check) {
  Progress progress(cases.size());
  std::size_t failed = 0;
  for (const auto& one : cases) {
    progress.begin(one.name());
    std::string outcome;
    bool is_right = false;
    try {
      const auto [error, allowed, remark] = check(one);
      is_right = error <= allowed;
      outcome = fmt::format("error {:.1e} of {:.1e} allowed{}", error, allowed, remark);
    } catch (const Error& error) {
      outcome = one_line(error.what());
    }
    progress.end();
    failed += is_right ? 0 : 1;
    print_line(fmt::format("{:6} {}: {}", is_right ? "ok" : "FAILED", one.name(), outcome),
               is_right ? Colour::plain : Colour::red);
  }
  print_line(fmt::format("{} passed, {} failed", cases.size() - failed, failed));
  if (failed > 0) fail<Error>("{} of {} cases failed", failed, cases.size());
}

struct FftSweepArguments {
  ContextOptions context;
  FftCaseOptions options;
  std::vector<std::int64_t> range, lengths;
  bool is_c2c = false, is_full = false, has_precision = false;

  std::vector<FftCase> variants(bool has_f64) const {
    std::vector<FftCase> all;
    const bool has_kind = is_c2c || options.kind.kind() != StepKind::c2c;
    for (int number = 0; number <= static_cast<int>(StepKind::dst4); ++number) {
      const auto kind = static_cast<StepKind>(number);
      if (kind == StepKind::c2r || (has_kind && kind != options.kind.kind())) continue;
      if (!has_kind && options.backend == FftBackend::native && kind >= StepKind::dct1) continue;
      for (const bool is_double : {false, true}) {
        if (has_precision ? is_double != options.pattern(true).is_double : is_double && !has_f64)
          continue;
        if (!options.is_out_of_place)
          all.push_back({.kind = kind,
                         .is_double = is_double,
                         .is_in_place = true,
                         .backend = options.backend});
        if (!options.is_in_place)
          all.push_back({.kind = kind,
                         .is_double = is_double,
                         .is_in_place = false,
                         .backend = options.backend});
      }
    }
    return all;
  }

  std::vector<FftCase> cases(bool has_f64) const {
    if (!options.shapes.empty()) return options.cases();
    auto chosen = lengths;
    if (!range.empty() && (range[0] > range[1] || range[1] - range[0] > 1'000'000))
      fail("--range takes the smaller length first, and up to a million lengths");
    for (auto length = range.empty() ? 1 : range[0]; !range.empty() && length <= range[1]; ++length)
      chosen.push_back(length);
    const bool is_quick = chosen.empty() && !is_full;
    if (chosen.empty()) chosen = {2, 15, 19, 64, 167, 323};
    if (is_full) chosen.insert(chosen.end(), {1001, 4096, 30030, 65537});
    // Each turn takes the next number of axes; the quick sweep also takes one length a turn.
    const auto ndims = options.ndims.empty() ? std::vector{1, 2, 1, 3, 2} : options.ndims;
    std::vector<FftCase> all;
    std::size_t turn = 0;
    const auto each = variants(has_f64);
    for (std::size_t at = 0; at < each.size(); ++at) {
      if (is_quick && each.size() > 4 && at % 4 != at / 4 % 4) continue;
      for (const auto length :
           is_quick&& each.size() > 4 ? std::vector{chosen[(turn + 2) % chosen.size()]} : chosen) {
        for (const int ndim :
             options.ndims.empty() ? std::vector{ndims[turn % ndims.size()]} : ndims) {
          auto& one = all.emplace_back(each[at]);
          one.ndim = ndim;
          // Long axes take a short partner, on one side or the other.
          one.shape = std::pow(length, ndim) < 2e5
                          ? detail::filled(ndim, length)
                          : detail::with(detail::filled(ndim, 6), turn % 2 == 0 ? 0 : -1, length);
          if (ndim < 8) one.shape = detail::concatenate({3}, one.shape);
        }
        ++turn;
      }
    }
    std::erase_if(all, [](const FftCase& one) {
      return one.kind == StepKind::dct1 && detail::has(one.lengths(), 1);
    });
    return all;
  }
};

void add_verify_fft(CLI::App& verify) {
  const auto arguments = std::make_shared<FftSweepArguments>();
  auto& command = *verify.add_subcommand(
      "fft", "Check transforms of every kind against FFTW; each option narrows the sweep");
  add_device_options(command, arguments->context);
  arguments->options.add_to(command);
  add_fft_backend_option(command, arguments->options.backend);
  command.add_flag("--c2c", arguments->is_c2c, "Complex to complex")
      ->excludes("--r2c", "--dct", "--dst");
  command.add_option("--range", arguments->range, "Every length from the first to the second")
      ->expected(2)
      ->check(CLI::PositiveNumber);
  command.add_option("--lengths", arguments->lengths, "These lengths")->check(CLI::PositiveNumber);
  command.add_flag("--full", arguments->is_full, "400 cases, with long and prime lengths");
  command.callback([arguments, &command] {
    if (!has_fftw()) throw Unsupported("verify fft needs FFTW; install libfftw3-double3");
    arguments->has_precision = command.count("--precision") > 0;
    Rig rig(arguments->context);
    verify_all<FftCase>(arguments->cases(rig.device().info().has_f64), [&](const FftCase& one) {
      const auto input = one.random_input();
      OurFft engine(rig, one, input);
      const auto [forward, round_trip] = measure_errors(engine, one, input);
      return Finding{forward >= round_trip / 2 || std::isnan(forward) ? forward : round_trip / 2,
                     one.is_double ? 1e-14 : 2e-6};
    });
  });
}

struct AnyProduct : std::variant<GemmCase, IntegerProduct> {
  using variant::variant;
  std::string name() const {
    return std::visit([](const auto& product) { return product.name(); }, *this);
  }
};

Finding check_product(Rig& rig, const GemmCase& one) {
  const auto operands = one.operands();
  OurGemm engine(rig, one, operands);
  engine.multiply();
  if (one.has_beta) engine.blend();
  Finding finding{one.error_of(operands, engine.result(), one.rounding_of_result()),
                  one.error_of_sums(),
                  fmt::format(", {}", detail::to_string(engine.backend_used()))};
  if (!engine.spared_gaps()) fail<Error>("it wrote beside the result");
  // Tensor cores must do as well as the vendor's f32.
  if (Row peer; one.backend == GemmBackend::tensor_cores && one.dtype != DType::f16 &&
                gemm_peer(peer, rig, one, operands, BlasRoutine::gemm)) {
    finding.allowed = std::max(2 * peer.peer_error, one.k < 64 ? 1e-6 : 0);
    finding.remark += fmt::format(", {} {:.1e}", peer.peer, peer.peer_error);
  }
  return finding;
}

Finding check_product(Rig& rig, const IntegerProduct& one) {
  return {static_cast<double>(one.count_wrong(rig.queue())), 0, ", counting wrong results"};
}

void add_verify_gemm(CLI::App& verify) {
  const auto context = std::make_shared<ContextOptions>();
  const auto dtype = std::make_shared<DType>();
  auto& command = *verify.add_subcommand(
      "gemm", "Check products entry by entry, on data that is hard to multiply");
  add_device_options(command, *context);
  add_dtype_option(command, *dtype);
  command.get_option("--dtype")->description("Default: all, and integers");
  const auto only_integers = std::make_shared<bool>();
  command.add_flag("--integers", *only_integers, "Only integers and booleans")->excludes("--dtype");
  command.callback([=] {
    Rig rig(*context);
    auto cases = gemm_sweep(rig.device());
    std::erase_if(cases, [&](const GemmCase& one) {
      return *only_integers || (detail::is_inexact(*dtype) && one.dtype != *dtype);
    });
    std::vector<AnyProduct> products(cases.begin(), cases.end());
    if (!detail::is_inexact(*dtype))
      std::ranges::copy(integer_products(), std::back_inserter(products));
    verify_all<AnyProduct>(products, [&](const AnyProduct& one) {
      return std::visit([&](const auto& product) { return check_product(rig, product); }, one);
    });
  });
}

}  // namespace

void add_verify(CLI::App& app) {
  auto& verify =
      *app.add_subcommand("verify", "Check that a device and its driver give right answers")
           ->require_subcommand(1);
  add_verify_fft(verify);
  add_verify_gemm(verify);
}

}  // namespace cltool
