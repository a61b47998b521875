#pragma once

#include "fft/native/chain.hpp"

namespace gpucompute::detail::native {

std::shared_ptr<FusedStep> make_fused_chain(Device& device, const Fusion& fusion,
                                            const Chain& chain, const Machine& machine);

}  // namespace gpucompute::detail::native
