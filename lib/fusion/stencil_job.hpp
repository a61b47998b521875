// A stencil with the formula that reads it, in as few kernels as hold them.
#pragma once

#include "fusion/sink.hpp"
#include "ops/stencil.hpp"

namespace gpucompute::detail {

void run_stencil(Encoder& encoder, Stencil stencil, Sink sink);

}  // namespace gpucompute::detail
