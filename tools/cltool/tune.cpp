#include "fft/tune.hpp"

#include "bench/fft_bench.hpp"
#include "commands.hpp"
#include "fft/choice.hpp"
#include "gemm/clblast/tune.hpp"
#include "support/progress.hpp"

namespace cltool {
namespace {

struct Arguments {
  ContextOptions context;
  double seconds = 60;
  bool is_verbose = false;
  FftCaseOptions cases;
  DType dtype = DType::c64;
  std::int64_t size = 0;

  CLI::App& add_to(CLI::App& tune, const std::string& name, const std::string& help) {
    auto& command = *tune.add_subcommand(name, help);
    add_device_options(command, context);
    command.add_option("--seconds", seconds, "The time limit of the whole search (default 60)")
        ->check(number_from_to(1e-3, 1e6));
    command.add_flag("--verbose", is_verbose, "Show every trial");
    return command;
  }

  /// Refuses at once if the result could not be kept.
  Rig open() const {
    Rig rig(context);
    if (!rig.device().programs().store().is_writable())
      throw IoError("tuning needs a cache folder that it can write to, in mode read_write");
    return rig;
  }

  detail::TrialObserver observer() const {
    return [this](const detail::Settings& settings, std::optional<Seconds> time) {
      if (is_verbose)
        print_line(fmt::format("  {:>11}  {}", time ? format_seconds(time->count()) : "rejected",
                               to_string(settings)));
    };
  }
};

void report(const std::string& what, const detail::SearchResult& result) {
  const auto before = result.starting_time == Seconds::max()
                          ? "failing"
                          : format_seconds(result.starting_time.count());
  print_line(fmt::format("{}: {} -> {} after {} trials; stored {}", what, before,
                         format_seconds(result.time.count()), result.tried,
                         result.settings.empty() ? "the defaults" : to_string(result.settings)));
}

/// Gives each engine an equal share of the time. One that fails leaves the step to the other.
void tune_step(Rig& rig, const Arguments& arguments, const Step& step, Seconds limit) {
  auto engines = choose_fft_engines(rig.device(), detail::fft_planner_of(rig.queue()).engines(),
                                    step, arguments.cases.backend);
  std::ranges::sort(engines, std::greater(), &detail::FftEngine::backend);
  std::map<Seconds, FftBackend> by_time;
  for (const auto& engine : engines) {
    const auto name = fmt::format("{}, {}", to_string(step), detail::to_string(engine->backend()));
    try {
      const auto result =
          tune_fft_step(rig.stream(), *engine, step, limit / engines.size(), arguments.observer());
      report(name, result);
      by_time[result.time] = engine->backend();
    } catch (const DeviceError& error) {
      if (by_time.empty() && engine == engines.back()) throw;
      print_line(fmt::format("{}: {}", name, error.what()));
    }
  }
  if (engines.size() == 1) return;
  keep_fft_engine(rig.device(), step, by_time.begin()->second);
  print_line(fmt::format("{}: automatic now takes {}", to_string(step),
                         detail::to_string(by_time.begin()->second)));
}

void tune_fft(const Arguments& arguments) {
  auto rig = arguments.open();
  const auto deadline = std::chrono::steady_clock::now() + Seconds(arguments.seconds);
  const auto cases = arguments.cases.shapes.empty()
                         ? standard_cases(arguments.cases.pattern(true), rig.device().is_cpu())
                         : arguments.cases.cases();
  std::map<std::string, Step> steps;
  for (const auto& one : cases) {
    for (const auto& planned : FftCalls::on_placeholders(one).steps(rig.queue()))
      steps.emplace(to_string(planned.step), planned.step);
  }
  if (steps.empty()) print_line("there is nothing to tune: every transformed axis has length 1");
  auto left = static_cast<double>(steps.size());
  for (const auto& [name, step] : steps)
    tune_step(rig, arguments, step, (deadline - std::chrono::steady_clock::now()) / left--);
}

}  // namespace

void add_tune(CLI::App& app) {
  auto& tune =
      *app.add_subcommand("tune",
                          "Search for faster settings, which later programs then use by themselves")
           ->require_subcommand(1);
  const auto arguments = std::make_shared<Arguments>();
  auto& fft = arguments->add_to(
      tune, "fft",
      "Tune both engines for these shapes, and keep the faster (default: the standard ones)");
  arguments->cases.add_to(fft);
  add_fft_backend_option(fft, arguments->cases.backend);
  fft.callback([arguments] { tune_fft(*arguments); });

  auto& gemm = arguments->add_to(tune, "gemm", "Tune CLBlast for one dtype");
  add_dtype_option(gemm, arguments->dtype);
  gemm.add_option("--size", arguments->size,
                  "The side of the matrices (default: 2048, and 384 on a CPU)")
      ->check(CLI::Range(16, 16384));
  gemm.callback([arguments] {
    auto rig = arguments->open();
    const DType dtype =
        detail::promote(arguments->dtype, DType::f32);  // CLBlast multiplies f16 as f32.
    const auto size = arguments->size != 0 ? arguments->size : (rig.device().is_cpu() ? 384 : 2048);
    report(
        fmt::format("gemm {} {}", dtype, size),
        tune_gemm(rig.stream(), dtype, size, Seconds(arguments->seconds), arguments->observer()));
  });
}

}  // namespace cltool
