#pragma once

#include "core/lru.hpp"
#include "fft/engine.hpp"

namespace gpucompute::detail {

/// A context's compiled steps, each of which has given a known answer on this device and driver.
class StepCache {
 public:
  /// `on_eviction` must drop whatever else holds steps, or their tables would never be freed.
  StepCache(const DeviceInfo& device, FftEngines engines, std::function<void()> on_eviction)
      : engines_(std::move(engines)),
        steps_(256, device.memory_bytes / 16),
        fusions_(256, device.memory_bytes / 16),
        on_eviction_(std::move(on_eviction)) {}

  const FftEngines& engines() const { return engines_; }
  /// `overrides` are for the engine that the call names. Throws DeviceError if neither they nor,
  /// where the call allows them, the fallbacks and the other engines work.
  std::shared_ptr<CompiledStep> get(Stream& stream, const Step& step, const FftCall& call,
                                    const Settings& overrides);
  /// Two steps that `get` gave, as one. Null if they are better or only right apart.
  std::shared_ptr<CompiledStep> join(Stream& stream, const PlannedStep& first,
                                     const PlannedStep& second, FftBackend wanted);
  /// Null if the first engine cannot do that, or does it wrong.
  std::shared_ptr<FusedStep> fuse(Stream& stream, Fusion fusion);
  void clear();

 private:
  FftEngines engines_;
  LruCache<std::shared_ptr<CompiledStep>> steps_;
  LruCache<std::optional<std::shared_ptr<CompiledStep>>> joins_{256};  // Null if there is none.
  LruCache<std::optional<std::shared_ptr<FusedStep>>> fusions_;
  std::function<void()> on_eviction_;
};

/// Throws DeviceError if the answer is wrong, and whatever else makes the step unusable.
std::shared_ptr<CompiledStep> compile_and_check(Stream& stream, const FftEngine& engine,
                                                const Step& step, const Settings& settings);

}  // namespace gpucompute::detail
