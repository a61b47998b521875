#include "fft/choice.hpp"

namespace gpucompute::detail {
namespace {

// Stored results are found by these names, so they must not change.
std::string engine_case(const Step& step) { return "fft engine " + to_string(step); }
std::string settings_case(const FftEngine& engine, const Step& step) {
  return (engine.backend() == FftBackend::native ? "fft native " : "fft ") + to_string(step);
}

Settings as_settings(FftBackend backend) { return {{std::string(to_string(backend)), 1}}; }

}  // namespace

FftEngines choose_fft_engines(Device& device, FftEngines engines, const Step& step,
                              FftBackend wanted) {
  std::erase_if(engines, [&](const auto& engine) {
    return !engine->supports(step) ||
           (wanted != FftBackend::automatic && wanted != engine->backend());
  });
  if (engines.empty()) {
    fail<Unsupported>("{}: the {} back end has no such transform; choose automatic or vkfft",
                      to_string(step.kind), to_string(wanted));
  }
  if (engines.size() == 1) return engines;
  const auto tuned = TuningStore(device.programs()).find(engine_case(step));
  std::stable_partition(engines.begin(), engines.end(), [&](const auto& engine) {
    return tuned ? *tuned == as_settings(engine->backend()) : engine->is_preferred(device, step);
  });
  return engines;
}

const FftEngine* choose_joining_engine(const Device& device, const FftEngines& engines,
                                       const PlannedStep& first, const PlannedStep& second,
                                       FftBackend wanted) {
  const auto found = std::ranges::find_if(engines, [&](const auto& engine) {
    const auto takes = [&](const PlannedStep& planned) {
      return planned.compiled->info().backend == engine->backend() ||
             (wanted == FftBackend::automatic && engine->supports(planned.step) &&
              engine->is_preferred(device, planned.step));
    };
    return takes(first) && takes(second);
  });
  return found != engines.end() ? found->get() : nullptr;
}

Settings choose_fft_settings(Stream& stream, const FftEngine& engine, const Step& step) {
  if (auto tuned = TuningStore(stream.device().programs()).find(settings_case(engine, step))) {
    try {
      engine.check_settings(stream, *tuned, "fft", OnWrongAnswer::fall_back);
      return std::move(*tuned);
    } catch (const InvalidArgument& error) {
      warn_once(error.what(), fmt::format("ignoring a stored tuning result: {}", error.what()));
    }
  }
  return engine.default_settings(stream, step);
}

void keep_fft_engine(Device& device, const Step& step, FftBackend fastest) {
  TuningStore(device.programs()).keep(engine_case(step), as_settings(fastest));
}

void keep_fft_settings(Device& device, const FftEngine& engine, const Step& step,
                       const Settings& fastest) {
  TuningStore(device.programs()).keep(settings_case(engine, step), fastest);
}

}  // namespace gpucompute::detail
