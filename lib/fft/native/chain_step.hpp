#pragma once

#include "fft/native/chain.hpp"
#include "fft/native/native_step.hpp"

namespace gpucompute::detail::native {

/// `step` is that of the second pass. If the first has a step of its own, `first_factor` is what
/// that normalises by. Null if this batch is better left to separate launches; the kernel is built
/// even so, because another batch must compile nothing.
std::shared_ptr<CompiledStep> compile_chain(Device& device, const Step& step, double first_factor,
                                            const Chain& chain, const Machine& machine);

}  // namespace gpucompute::detail::native
