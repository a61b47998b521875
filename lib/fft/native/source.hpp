#pragma once

#include "fft/native/passes.hpp"
#include "program/source.hpp"

namespace gpucompute::detail::native {

/// A frame of kernels/fft/native around a generated constants.cl and radices.cl. No count, stride
/// or offset is in it, and neither is the direction.
ProgramSource pass_source(const Pass& pass, const Machine& machine, bool is_double);

}  // namespace gpucompute::detail::native
