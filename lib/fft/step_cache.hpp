#pragma once

#include "core/lru.hpp"
#include "fft/engine.hpp"

namespace gpucompute::detail {

/// A context's compiled steps, each of which has given a known answer on this device and driver.
class StepCache {
 public:
  /// `on_eviction` must drop whatever else holds steps, or their tables would never be freed.
  StepCache(const DeviceInfo& device, std::function<void()> on_eviction)
      : steps_(256, device.memory_bytes / 16), on_eviction_(std::move(on_eviction)) {}

  /// Throws DeviceError if neither the settings nor, where allowed, the engine's fallbacks work.
  std::shared_ptr<CompiledStep> get(Stream& stream, const FftEngine& engine, const Step& step,
                                    const Settings& overrides, OnWrongAnswer on_wrong);
  void clear();

 private:
  LruCache<std::shared_ptr<CompiledStep>> steps_;
  std::function<void()> on_eviction_;
};

/// The name under which a step's tuning is stored.
std::string fft_tuning_case(const Step& step);
/// The stored tuning of a step, or else the engine's choice.
Settings choose_fft_settings(Stream& stream, const FftEngine& engine, const Step& step);

/// Throws DeviceError if the answer is wrong, and whatever else makes the step unusable.
std::shared_ptr<CompiledStep> compile_and_check(Stream& stream, const FftEngine& engine,
                                                const Step& step, const Settings& settings);

}  // namespace gpucompute::detail
