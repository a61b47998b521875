#pragma once

#include "fft/executor.hpp"

namespace gpucompute::detail {

Tensor run_transform(Stream& stream, PlanCache& plans, const FftRequest& request);

/// The same, but a call like an earlier one goes straight to its plans.
Tensor run_transform(Stream& stream, PlanCache& plans, Transform transform, const Expr& x,
                     const FftOptions& options, DefaultAxes default_axes = DefaultAxes::last);

/// Makes the plans, and touches no tensor.
Rehearsal rehearse_transform(Stream& stream, PlanCache& plans, const FftRequest& request);
FftInfo explain_transform(Stream& stream, PlanCache& plans, const FftRequest& request);

}  // namespace gpucompute::detail
