#pragma once

#include "core/lru.hpp"
#include "fft/vkfft_plan.hpp"

namespace gpucompute::detail {

/// What to do when a plan with the settings that were asked for is wrong.
enum class OnWrongPlan {
  fall_back,
  fail,    // For measuring those very settings.
  ignore,  // For timing disableReorderFourStep, whose output is out of order on purpose.
};

/// A transform that was nothing but steps from its input or its output to its output.
struct Routine {
  struct Move {
    std::weak_ptr<VkfftPlan> plan;  // Only the plan cache keeps plans alive.
    bool reads_input;
  };
  std::vector<Move> moves;
};

/// A context's plans, each of which has given a known answer on this device and driver.
class PlanCache : public Reclaimable {
 public:
  explicit PlanCache(const DeviceInfo& device) : plans_(256, device.memory_bytes / 16) {}

  std::shared_ptr<VkfftPlan> get(Stream& stream, const Step& step, const Settings& overrides,
                                 OnWrongPlan on_wrong);
  void reclaim() override { plans_.clear(); }

  /// By the layouts and options of the call. A small transform takes less time than its planning.
  LruCache<std::shared_ptr<const Routine>> routines{256};

 private:
  LruCache<std::shared_ptr<VkfftPlan>> plans_;
};

/// The stored tuning of a step, or else the rules' choice.
Settings default_fft_settings(Stream& stream, const Step& step);

/// Throws DeviceError if the plan is wrong, and whatever else makes it unusable.
std::shared_ptr<VkfftPlan> checked_plan(Stream& stream, const Step& step, const Settings& settings);

}  // namespace gpucompute::detail
