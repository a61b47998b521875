#pragma once

#include "fft/engine.hpp"
#include "fft/native/split.hpp"

namespace gpucompute::detail::native {

/// A step as one kernel for each length of `split`.
std::shared_ptr<CompiledStep> compile_passes(Device& device, const Step& step, const Split& split,
                                             const Machine& machine);

}  // namespace gpucompute::detail::native
