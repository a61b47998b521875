#pragma once

#include "fft/engine.hpp"
#include "fft/native/machine.hpp"

namespace gpucompute::detail::native {

/// The steps of two axes in one launch, as FftEngine::join: a small image in one work-group, and a
/// larger one as a chain.
std::shared_ptr<CompiledStep> compile_plane(Device& device, const Step& first, const Step& second,
                                            const Machine& machine);

}  // namespace gpucompute::detail::native
