#pragma once

#include "core/repeat_cache.hpp"
#include "fft/step_cache.hpp"
#include "runtime/plan_builder.hpp"

namespace gpucompute::detail {

struct FftPlan {
  Plan commands;
  std::vector<PlannedStep> steps;
};

/// A context's transforms, with no formula in their kernels. A call on a tensor becomes a plan,
/// which can serve later calls that differ from it only in their buffers.
class FftPlanner {
 public:
  /// `on_eviction` must drop all other plans that hold steps.
  FftPlanner(
      const DeviceInfo& device, FftEngines engines, std::function<void()> on_eviction = [] {})
      : steps_(device, std::move(engines), [this, others = std::move(on_eviction)] {
          plans_.clear();
          others();
        }) {}

  /// The input of these four is a tensor.
  Tensor run(Stream& stream, const FftCall& call);
  /// Runs nothing, and gives an unset tensor, if a fused kernel might save the call a copy.
  Tensor run_unless_fusing_gains(Stream& stream, const FftCall& call);
  /// Compiles and checks all that `run` would, and touches none of the call's tensors.
  std::shared_ptr<const FftPlan> plan(Stream& stream, const FftCall& call);
  /// Puts all that the call would compile into the cache. Its tensors must be placeholders.
  void warm(Stream& stream, const FftCall& call);

  struct Encoded {
    Tensor result;
    std::vector<PlannedStep> steps;
  };
  /// Adds the call to a larger plan. Its input may be any formula without sources.
  Encoded encode(Stream& stream, const FftCall& call, PlanBuilder& builder);

  StepCache& steps() { return steps_; }
  const FftEngines& engines() const { return steps_.engines(); }
  void reclaim() { steps_.clear(); }

 private:
  class Slots;
  std::shared_ptr<const FftPlan> build(Stream& stream, const FftCall& call, const Slots& slots);

  RepeatCache<std::shared_ptr<const FftPlan>> plans_;
  StepCache steps_;
};

}  // namespace gpucompute::detail
