#pragma once

#include "gemm/engine.hpp"

namespace gpucompute::detail {

/// Multiplies f16 or f64 with the device's matrix instructions, or with their emulation, and packs
/// nothing.
std::shared_ptr<GemmEngine> make_direct_engine(DType dtype);

/// With no check of the kernels, and with the depth in so many slices.
void multiply_directly(Stream& stream, const Product& product, MatrixInstructions instructions,
                       std::int64_t slices);

}  // namespace gpucompute::detail
