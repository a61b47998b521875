#pragma once

#include "fft/request.hpp"

namespace gpucompute::detail {

struct PlannedStep {
  int axis;
  Step step;
  VkfftPlan::Facts facts;
};

/// What a transform would do.
struct Rehearsal {
  std::vector<PlannedStep> steps;
  std::uint64_t temporary_bytes = 0;
};

/// Carries out the pieces of a transform, or in a rehearsal only notes them.
class Executor {
 public:
  Executor(Stream& stream, PlanCache& plans, const FftRequest& request, Rehearsal* rehearsal)
      : stream_(stream), plans_(plans), request_(request), rehearsal_(rehearsal) {}

  /// A new dense tensor whose strides fall in the given order of axes.
  Tensor allocate(const Dims& shape, DType dtype, const Dims& order);
  /// The result is no temporary.
  void exclude_from_scratch(const Tensor& result);
  void assign(const Tensor& out, const Expr& value);
  /// The tensor that an expression is, or else its value.
  Tensor materialize(const Expr& value);

  /// Completes `step` with where its tensors lie.
  static Step place(Step step, const Tensor& input, const Tensor& output);
  std::shared_ptr<VkfftPlan> plan(int axis, const Step& placed);
  void run(int axis, const Step& step, const Tensor& input, const Tensor& output);

  /// What has been done so far, unless it took more than steps.
  std::optional<Routine> routine = Routine();

 private:
  Stream& stream_;
  PlanCache& plans_;
  const FftRequest& request_;
  Rehearsal* rehearsal_;
};

}  // namespace gpucompute::detail
