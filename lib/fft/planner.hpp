#pragma once

#include "core/repeat_cache.hpp"
#include "fft/step_cache.hpp"
#include "runtime/plan_builder.hpp"

namespace gpucompute::detail {

struct FftPlan {
  Plan commands;
  std::vector<PlannedStep> steps;  // They own the tables that the commands use.
};

/// A context's transforms. Each call becomes a plan, which can serve later calls that differ
/// from it only in its buffers and in the scalars of its input.
class FftPlanner : public Reclaimable {
 public:
  FftPlanner(const DeviceInfo& device, FftEngines engines)
      : steps_(device, std::move(engines), [this] { plans_.clear(); }) {}

  Tensor run(Stream& stream, const FftCall& call);
  /// These two compile and check all that `run` would, and touch none of the call's tensors.
  std::shared_ptr<const FftPlan> plan(Stream& stream, const FftCall& call);
  FftInfo explain(Stream& stream, const FftCall& call);
  /// Puts all that the call would compile into the cache. Its tensors must be placeholders.
  void warm(Stream& stream, const FftCall& call);

  const FftEngines& engines() const { return steps_.engines(); }
  void reclaim() override { steps_.clear(); }

 private:
  class Slots;
  std::shared_ptr<const FftPlan> find_or_build(Stream& stream, const FftCall& call,
                                               const Slots& slots);
  FftPlan build(Stream& stream, const FftCall& call, PlanBuilder& builder);

  RepeatCache<std::shared_ptr<const FftPlan>> plans_;
  StepCache steps_;
};

}  // namespace gpucompute::detail
