#include <charconv>

#include "commands.hpp"
#include "gemm/engine.hpp"

namespace cltool {
namespace {

/// 0.5f and 0.5 become the constants that a program's float and double would, so that both find one
/// cache entry. Other text is injected as it stands.
Constant constant_from(const std::string& text) {
  const auto read = [&](auto& number) {
    return std::string_view(std::from_chars(text.data(), text.data() + text.size(), number).ptr);
  };
  if (const auto whole = parse_integer(text); whole && *whole < 0 && *whole >= INT32_MIN)
    return static_cast<int>(*whole);
  if (text.find_first_of(".eE") == std::string::npos || text.find_first_of("0123456789.-") != 0)
    return Token{text};
  if (float single = NAN; read(single) == "f" && std::isfinite(single)) return single;
  if (double wide = NAN; read(wide).empty() && std::isfinite(wide)) return wide;
  return Token{text};
}

}  // namespace

void add_device_options(CLI::App& command, ContextOptions& options) {
  command.add_option("--platform,--opencl_platform", options.platform,
                     "Part of the platform's name, or pocl");
  command.add_option("--device,--gpu", options.device, "Part of the device's name");
  command.add_option("--index", options.index, "Which of the matching devices, from 0");
}

void allow_commas_in_number_lists(CLI::App& command) {
  for (auto* option : command.get_options()) {
    if (option->get_items_expected_max() > 1 && option->get_type_name().starts_with("INT"))
      option->delimiter(',');
  }
  for (auto* subcommand : command.get_subcommands({})) allow_commas_in_number_lists(*subcommand);
}

CLI::Validator number_from_to(double least, double most) {
  const auto range = fmt::format("from {:g} to {:g}", least, most);
  return {[=](const std::string& text) {
            double number = NAN;
            const bool fits =
                CLI::detail::lexical_cast(text, number) && number >= least && number <= most;
            return fits ? "" : fmt::format("{} is not a number {}", text, range);
          },
          range};
}

void FftKindOptions::add_to(CLI::App& command) {
  auto* real_flag = command.add_flag("--r2c", is_real, "Real to complex");
  auto* dct_flag = command.add_option("--dct", dct, "Cosine transform of this type")
                       ->check(CLI::Range(1, 4))
                       ->excludes(real_flag);
  command.add_option("--dst", dst, "Sine transform of this type")
      ->check(CLI::Range(1, 4))
      ->excludes(real_flag)
      ->excludes(dct_flag);
}

StepKind FftKindOptions::kind() const {
  if (dct != 0 || dst != 0) return detail::trigonometric_kind(dst != 0, dct + dst);
  return is_real ? StepKind::r2c : StepKind::c2c;
}

void FftCaseOptions::add_to(CLI::App& command, const std::string& shape_flag) {
  command.add_option(shape_flag, shapes, "Shapes to transform, such as 100x1024");
  command
      .add_option("--ndim", ndims,
                  "Transform this many axes, from the last (default: all but the first)")
      ->check(CLI::Range(1, 8));
  command.add_option("--precision", precision, "Default: single")
      ->check(CLI::IsMember({"single", "double"}));
  command.add_flag("--outofplace", is_out_of_place, "Write the result to a second array")
      ->excludes(command.add_flag("--inplace", is_in_place,
                                  "Overwrite the input (the default, but for --systematic)"));
  kind.add_to(command);
}

FftCase FftCaseOptions::pattern(bool is_in_place_by_default) const {
  return {.kind = kind.kind(),
          .is_double = precision == "double",
          .is_in_place = is_in_place || (is_in_place_by_default && !is_out_of_place),
          .backend = backend};
}

std::vector<FftCase> FftCaseOptions::cases() const {
  std::vector<FftCase> all;
  for (const auto& text : shapes) {
    const Dims shape = parse_shape(text);
    for (const int ndim : ndims.empty() ? std::vector{std::max(rank_of(shape) - 1, 1)} : ndims) {
      if (ndim > rank_of(shape))
        fail("--ndim is {}, but the shape {} has only {} axes", ndim, text, shape.size());
      auto& one = all.emplace_back(pattern(true));
      one.shape = shape;
      one.ndim = ndim;
    }
  }
  return all;
}

void add_fft_backend_option(CLI::App& command, FftBackend& backend, const std::string& flag) {
  add_choice(command, flag, backend, fft_backend_names, "Whose FFT kernels (default: automatic)");
}

void add_dtype_option(CLI::App& command, DType& dtype) {
  std::map<std::string, DType> names;
  for (const auto each : detail::all_dtypes) {
    if (detail::is_inexact(each)) names[gpucompute::to_string(each)] = each;
  }
  add_choice(command, "--dtype,--type", dtype, names, "Default: c64");
}

void add_op_options(CLI::App& command, Op& op_a, Op& op_b) {
  add_choice(command, "--op-a", op_a, op_names, "What to do to A first");
  add_choice(command, "--op-b", op_b, op_names, "What to do to B first");
}

void add_gemm_case_options(CLI::App& command, GemmCase& pattern) {
  add_dtype_option(command, pattern.dtype);
  add_op_options(command, pattern.op_a, pattern.op_b);
  command.add_option("--batch", pattern.batch, "Products in one call")
      ->check(CLI::Range(1, INT32_MAX));
  std::map<std::string, GemmBackend> backends;
  for (const auto* name : detail::gemm_backend_names)
    backends.emplace(name, static_cast<GemmBackend>(backends.size()));
  add_choice(command, "--backend", pattern.backend, backends, "Default: automatic");
}

void SourceOptions::add_to(CLI::App& command) {
  command.add_option("-D", definitions, "A constant, as NAME=VALUE")->allow_extra_args(false);
  command.add_option("-I", include_dirs, "A folder to search for includes")
      ->allow_extra_args(false);
  command.add_option("--flags", flags,
                     "More flags for the compiler: --flags='-cl-fast-relaxed-math'");
}

BuildOptions SourceOptions::build_options() const {
  BuildOptions options{.include_dirs = {include_dirs.begin(), include_dirs.end()}, .flags = flags};
  for (const auto& definition : definitions) {
    const auto equals = definition.find('=');
    options.constants.insert_or_assign(
        definition.substr(0, equals),
        constant_from(equals == std::string::npos ? "1" : definition.substr(equals + 1)));
  }
  return options;
}

}  // namespace cltool
