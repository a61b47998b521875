// Cuts transforms of any rank into steps, so that their formulas run in the first and the last.
#pragma once

#include "fft/planner.hpp"
#include "fusion/axis_job.hpp"

namespace gpucompute::detail {

/// The axis along which one kernel could do both, if `back` takes a formula of the whole result of
/// `there`. Both have one precision.
std::optional<int> axis_of_round_trip(const TransformSpec& there, const TransformSpec& back);

/// No formula that it is given has sources.
class Transformer {
 public:
  enum class Fusing { off, on };
  Transformer(Stream& stream, FftPlanner& planner, PlanBuilder& builder, Fusing fusing)
      : stream_(stream), planner_(planner), builder_(builder), fusing_(fusing) {}

  void run(TransformSpec spec, Expr input, Sink sink);
  /// The two must have such an axis.
  void run_round_trip(const TransformSpec& there, Expr input, AxisJob::WayBack back, Sink sink);

  /// What has been added to the plan along each axis, in order.
  const std::vector<FftAxisInfo>& axes() const { return axes_; }

 private:
  /// Where a part of a transform can leave what the sink needs of it. Takes that part's crop off
  /// the sink.
  Sink on_the_way(const TransformSpec& part, const Expr& input, DType dtype, Sink& sink);
  Tensor temporary(const Dims& shape, DType dtype, const Expr& input);
  void run_axis(AxisJob job);
  /// The job and its neighbour, each with launches of its own.
  void run_apart(AxisJob job);
  /// Leaves the sink's store or reduction to a kernel of its own.
  void run_through_memory(AxisJob job);
  void run_each_way(const TransformSpec& there, const Expr& input, const AxisJob::WayBack& back,
                    const Sink& sink);
  void run_unfused(const TransformSpec& spec, const Expr& input, const Sink& sink);

  Stream& stream_;
  FftPlanner& planner_;
  PlanBuilder& builder_;
  Fusing fusing_;
  std::vector<Tensor> temporaries_;  // Each is read by one step alone, which may overwrite it.
  std::vector<FftAxisInfo> axes_;
};

}  // namespace gpucompute::detail
