#pragma once

#include "fft/executor.hpp"

namespace gpucompute::detail {

Tensor run_transform(Stream& stream, PlanCache& plans, const FftRequest& request);

/// Makes the plans, and touches no tensor.
Rehearsal rehearse_transform(Stream& stream, PlanCache& plans, const FftRequest& request);
FftInfo explain_transform(Stream& stream, PlanCache& plans, const FftRequest& request);

}  // namespace gpucompute::detail
