// The part of planning a transform that needs no device.
#pragma once

#include <functional>
#include <variant>
#include <vector>

#include "core/tensor.hpp"
#include "fft/plan/request.hpp"

namespace gpucompute::detail {

/// Elementwise work: a copy, a cast, padding or scaling.
struct Assignment {
  Tensor out;
  Expr value;
};

/// Only the first element of each tensor matters; the step gives the layout.
struct AxisTransform {
  int axis;
  Step step;
  Tensor input, output;
  double factor = 1;  // Of the result.
  /// Whether the next stage is the step of the other of the two fastest axes, and the only one to
  /// read what this one writes.
  bool may_join_next = false;
};

/// A transform on any views as stages on dense memory, with as few copies as the steps allow. A
/// tensor that is not one of the call's is a placeholder.
struct Schedule {
  using Stage = std::variant<Assignment, AxisTransform>;
  std::vector<Stage> stages;
  Tensor result;
};

using TraitsOfStep = std::function<StepTraits(int axis, const Step& step)>;

Schedule make_schedule(const FftRequest& request, const TraitsOfStep& traits_of);

/// Whether its steps can read the input and write the output as they lie.
bool is_direct(const FftCall& call);

/// An engine may take long real rows as complex numbers, which must be aligned.
inline bool starts_at_a_pair(const Tensor& real) {
  return real.offset() % 2 == 0 && is_aligned(real, 2 * size_of(real.dtype()));
}

}  // namespace gpucompute::detail
