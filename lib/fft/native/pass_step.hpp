#pragma once

#include "fft/native/native_step.hpp"

namespace gpucompute::detail::native {

/// A step as one kernel for each length of `split`.
std::shared_ptr<NativeStep> compile_passes(Device& device, const Step& step, const Split& split,
                                           const Machine& machine);

}  // namespace gpucompute::detail::native
