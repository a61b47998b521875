#pragma once

#include "fft/native/passes.hpp"
#include "program/source.hpp"

namespace gpucompute::detail::native {

/// A frame of kernels/fft/native around generated constants and butterflies, for one pass or for a
/// chain of two. No count, stride or offset is in it, and neither is the direction. A fused pass
/// needs the options and files of its formulas.
ProgramSource passes_source(std::span<const Pass> passes, const Machine& machine,
                            BuildOptions options = {}, std::vector<SourceFile> generated = {});

}  // namespace gpucompute::detail::native
