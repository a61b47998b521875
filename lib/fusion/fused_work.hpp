// A transform along one axis in the terms of a fused step.
#pragma once

#include <cmath>

#include "fft/fusion.hpp"
#include "fft/plan/schedule.hpp"

namespace gpucompute::detail {

struct FusedWork {
  Fusion fusion;
  FusedJob job;
};

inline double factor_of(const TransformSpec& spec) {
  const auto length = static_cast<double>(spec.lengths[0]);
  if (spec.norm == Norm::ortho) return 1 / std::sqrt(length);
  return spec.norm == (spec.is_inverse() ? Norm::backward : Norm::forward) ? 1 / length : 1;
}

inline bool is_dense(const Tensor& tensor) {
  return tensor.is_contiguous() && (is_complex(tensor.dtype()) || starts_at_a_pair(tensor));
}

inline Step step_along(const TransformSpec& spec, const Dims& shape, int axis, bool is_double) {
  return {.outer = product(pick(shape, axis_range(0, axis))),
          .length = spec.lengths[0],
          .inner = product(pick(shape, axis_range(axis + 1, rank_of(shape)))),
          .kind = spec.kind,
          .is_double = is_double,
          .is_inverse = spec.is_inverse(),
          .is_in_place = false};
}

}  // namespace gpucompute::detail
