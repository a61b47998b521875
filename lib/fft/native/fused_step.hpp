#pragma once

#include "fft/native/passes.hpp"

namespace gpucompute::detail::native {

/// The first and the last of the passes take the formulas.
std::shared_ptr<FusedStep> make_fused_step(Device& device, const Fusion& fusion,
                                           const Passes& layout, const Machine& machine);

}  // namespace gpucompute::detail::native
