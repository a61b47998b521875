#pragma once

#include "gemm/tensor_cores.hpp"

namespace gpucompute::detail {

/// Whether these instructions multiply small matrices of this dtype as the host does. The verdict
/// is cached. Throws if the kernels cannot be built or run.
bool gives_known_answer(Stream& stream, DType dtype, MatrixInstructions generation);

}  // namespace gpucompute::detail
