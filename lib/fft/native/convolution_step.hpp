#pragma once

#include "fft/engine.hpp"
#include "fft/native/machine.hpp"

namespace gpucompute::detail::native {

/// A step of any length as a fused round trip, by Bluestein's algorithm. It is for one with a prime
/// factor that no kernel can hold. It waits for the stream, which transforms the filter.
std::shared_ptr<CompiledStep> compile_convolution(Stream& stream, const Step& step,
                                                  const Machine& machine);

}  // namespace gpucompute::detail::native
