#pragma once

#include "fft/native/native_step.hpp"

namespace gpucompute::detail::native {

/// A step as one kernel for each of its passes.
std::shared_ptr<DivisibleStep> compile_passes(Device& device, const Step& step,
                                              const Passes& layout, const Machine& machine);

}  // namespace gpucompute::detail::native
