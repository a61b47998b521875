// Checks and times the distributed FFT beside FFTW-MPI, through the public API alone.
#include <fftw3-mpi.h>
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <gpucompute/mpi.hpp>
#include <numeric>

namespace {

namespace gc = gpucompute;
using Complex = std::complex<double>;

struct Case {
  gc::Dims shape;
  bool is_real, is_double, is_transposed;

  gc::DType dtype() const {
    if (is_real) return is_double ? gc::DType::f64 : gc::DType::f32;
    return is_double ? gc::DType::c128 : gc::DType::c64;
  }
  double tolerance() const { return is_double ? 1e-14 : 2e-6; }
  std::string name() const {
    return fmt::format("{} {} {}{}", is_real ? "r2c" : "c2c", fmt::join(shape, "x"),
                       is_double ? "double" : "single", is_transposed ? " transposed" : "");
  }
  gc::Tensor forward(gc::mpi::Communicator& world, const gc::Tensor& x) const {
    return is_real ? world.rfftn(x, shape, {.transposed = is_transposed})
                   : world.fftn(x, shape, {.transposed = is_transposed});
  }
  gc::Tensor inverse(gc::mpi::Communicator& world, const gc::Tensor& y) const {
    return is_real ? world.irfftn(y, shape, {.transposed = is_transposed})
                   : world.ifftn(y, shape, {.transposed = is_transposed});
  }
};

double over_ranks(double value, MPI_Op operation) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, operation, MPI_COMM_WORLD);
  return value;
}

/// FFTW-MPI's forward transform of the same slab, in double precision.
class Fftw {
 public:
  Fftw(const Case& of, const std::vector<Complex>& slab, unsigned flags) {
    const std::vector<std::ptrdiff_t> lengths(of.shape.begin(), of.shape.end());
    auto stored = lengths;
    if (of.is_real) stored.back() = stored.back() / 2 + 1;
    const auto rank = static_cast<int>(lengths.size());
    std::array<std::ptrdiff_t, 4> unused{};
    const auto room = fftw_mpi_local_size_transposed(
        rank, stored.data(), MPI_COMM_WORLD, unused.data(), &unused[1], &unused[2], &unused[3]);
    input_.resize(static_cast<std::size_t>(room) + 1);
    output.resize(input_.size());
    auto* reals = reinterpret_cast<double*>(input_.data());
    auto* to = reinterpret_cast<fftw_complex*>(output.data());
    flags |= of.is_transposed ? FFTW_MPI_TRANSPOSED_OUT : 0;
    plan_ = of.is_real
                ? fftw_mpi_plan_dft_r2c(rank, lengths.data(), reals, to, MPI_COMM_WORLD, flags)
                : fftw_mpi_plan_dft(rank, lengths.data(), reinterpret_cast<fftw_complex*>(reals),
                                    to, MPI_COMM_WORLD, FFTW_FORWARD, flags);
    if (over_ranks(plan_ == nullptr ? 1 : 0, MPI_MAX) != 0)
      throw gc::Unsupported("FFTW-MPI has no plan for " + of.name());
    const auto row = static_cast<std::size_t>(lengths.back());
    for (std::size_t at = 0; at < slab.size(); ++at) {
      if (of.is_real) {
        reals[at / row * 2 * (row / 2 + 1) + at % row] = slab[at].real();
      } else {
        input_[at] = slab[at];
      }
    }
  }
  Fftw(const Fftw&) = delete;
  Fftw& operator=(const Fftw&) = delete;
  ~Fftw() { fftw_destroy_plan(plan_); }
  void run() const { fftw_execute(plan_); }

  std::vector<Complex> output;

 private:
  std::vector<Complex> input_;
  fftw_plan plan_;
};

double distance(const std::vector<Complex>& actual, const std::vector<Complex>& expected) {
  double error = 0;
  double size = 0;
  for (std::size_t at = 0; at < actual.size(); ++at) {
    error += std::norm(actual[at] - expected[at]);
    size += std::norm(expected[at]);
  }
  return std::sqrt(over_ranks(error, MPI_SUM) / over_ranks(size, MPI_SUM));
}

/// The slowest rank's seconds for one call.
double time_calls(int repetitions, const std::function<void()>& call) {
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  for (int done = 0; done < repetitions; ++done) call();
  return over_ranks(MPI_Wtime() - start, MPI_MAX) / repetitions;
}

/// Checks one case, and times it if there are repetitions. Returns whether it was right.
bool run_case(gc::mpi::Communicator& world, const Case& of, int repetitions) {
  auto& queue = world.queue();
  const auto on_host = [&](const gc::Tensor& tensor) {
    return queue.download<Complex>(queue.eval(cast(tensor, gc::DType::c128)));
  };
  gc::Dims slab = of.shape;
  slab[0] = world.slab(slab[0]).count;
  const auto x =
      queue.eval(gc::random_normal(slab, of.dtype(), static_cast<std::uint64_t>(world.rank())));
  const auto input = on_host(x);
  const Fftw fftw(of, input, repetitions > 0 ? FFTW_MEASURE : FFTW_ESTIMATE);
  fftw.run();
  const auto y = of.forward(world, x);
  const double error = distance(on_host(y), fftw.output);
  const double round_trip = distance(on_host(of.inverse(world, y)), input);
  const bool is_right = error <= of.tolerance() && round_trip <= 2 * of.tolerance();
  auto line = fmt::format("{:6} {}: error {:.1e}, round trip {:.1e}", is_right ? "ok" : "FAILED",
                          of.name(), error, round_trip);
  if (is_right && repetitions > 0) {
    const auto before = world.timings();
    const double ours = time_calls(repetitions, [&] {
      of.forward(world, x);
      queue.finish();
    });
    const auto after = world.timings();
    const auto mean = [&](double seconds) {
      return 1e3 * over_ranks(seconds, MPI_SUM) / world.size() / repetitions;
    };
    const double pack = mean(after.pack - before.pack);
    const double exchange = mean(after.exchange - before.exchange);
    const double transform = mean(after.transform - before.transform);
    const double theirs = time_calls(repetitions, [&] { fftw.run(); });
    line += fmt::format(
        "\n       {:.2f} ms on {} ranks: transform {:.2f}, pack {:.2f}, exchange {:.2f}, other "
        "waiting {:.2f}; FFTW-MPI in double {:.2f} ms, ratio {:.2f}",
        1e3 * ours, world.size(), transform, pack, exchange,
        1e3 * ours - transform - pack - exchange, 1e3 * theirs, theirs / ours);
  }
  if (world.rank() == 0) fmt::print("{}\n", line);
  return is_right;
}

struct Arguments {
  gc::ContextOptions context;
  std::string shape, precision;
  bool is_real = false, is_transposed = false;
  int repetitions = 5;

  gc::Dims lengths() const {
    gc::Dims parsed;
    for (const auto& part : CLI::detail::split(shape, 'x')) {
      std::int64_t length = 0;
      parsed.push_back(CLI::detail::lexical_cast(part, length) ? length : 0);
    }
    if (parsed.size() < 2 || parsed.size() > 3 || std::ranges::min(parsed) < 1)
      throw gc::InvalidArgument("'" + shape +
                                "' is not a shape of 2 or 3 lengths, such as 10x7x12");
    return parsed;
  }

  /// `verify` runs every variant that no option rules out, and `bench` the one that the options
  /// name.
  bool run(bool is_bench) const {
    const auto parsed = lengths();
    gc::mpi::Communicator world(MPI_COMM_WORLD, context);
    bool all_are_right = true;
    for (int variant = 0; variant < 8; ++variant) {
      const Case of{parsed, (variant & 4) != 0, (variant & 2) != 0, (variant & 1) != 0};
      const auto admits = [&](bool given, bool value) {
        return given == value || (!given && !is_bench);
      };
      const bool has_precision =
          precision.empty() ? !is_bench || !of.is_double : of.is_double == (precision == "double");
      if (has_precision && admits(is_real, of.is_real) && admits(is_transposed, of.is_transposed))
        all_are_right &= run_case(world, of, is_bench ? repetitions : 0);
    }
    return all_are_right;
  }
};

int run(int argc, char** argv, bool speaks) {
  CLI::App app("Checks and times gpucompute's distributed FFT.", "cltool-mpi");
  app.set_version_flag("--version", gc::version());
  app.require_subcommand(1)->footer(
      "Examples:\n  mpirun -n 3 cltool-mpi verify fft --shape 10x7x12\n  mpirun -n 4 cltool-mpi "
      "bench fft --shape 512x512x512 --transposed");
  Arguments arguments;
  for (const auto& [name, help] :
       {std::pair{"verify", "Check against FFTW-MPI"},
        {"bench", "Split the time into transform, pack and exchange, beside FFTW-MPI"}}) {
    auto& fft = *app.add_subcommand(name, help)->require_subcommand(1)->add_subcommand("fft", help);
    fft.add_option("--shape", arguments.shape,
                   "Of the whole array (default: 10x7x12 to verify, 128x128x128 to time)");
    fft.add_option("--platform", arguments.context.platform,
                   "Part of the platform's name, or pocl");
    fft.add_option("--device", arguments.context.device, "Part of the device's name");
    fft.add_option("--precision", arguments.precision)->check(CLI::IsMember({"single", "double"}));
    fft.add_flag("--r2c", arguments.is_real, "Real to complex");
    fft.add_flag("--transposed", arguments.is_transposed, "Leave the spectrum transposed");
    fft.add_option("--repetitions", arguments.repetitions, "Of bench (default 5)")
        ->check(CLI::PositiveNumber);
  }
  try {
    app.parse(argc, argv);
    const bool is_bench = app.got_subcommand("bench");
    if (arguments.shape.empty()) arguments.shape = is_bench ? "128x128x128" : "10x7x12";
    return arguments.run(is_bench) ? 0 : 1;
  } catch (const CLI::Success& request) {
    return speaks ? app.exit(request) : 0;
  } catch (const CLI::ParseError& error) {
    if (speaks) fmt::print(stderr, "cltool-mpi: {}; see --help\n", error.what());
    return 2;
  }
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  fftw_mpi_init();
  fftw_set_timelimit(5);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int status = 1;
  try {
    status = run(argc, argv, rank == 0);
  } catch (const std::exception& error) {
    if (rank == 0) std::fputs((std::string("cltool-mpi: ") + error.what() + '\n').c_str(), stderr);
  }
  MPI_Finalize();
  return status;
}
