// When a fused step may share its launch with another pass.
#pragma once

#include "fusion/axis_job.hpp"
#include "fusion/fused_work.hpp"

namespace gpucompute::detail {

/// The work as a chain, of its own passes or with the job's neighbour. Nothing if the cache holds
/// the whole batch anyway, or if the neighbour cannot join.
std::optional<FusedWork> as_chain(const Device& device, const AxisJob& job, const FusedWork& work);

}  // namespace gpucompute::detail
