#pragma once

#include "gemm/engine.hpp"

namespace gpucompute::detail {

/// Multiplies f16 with the device's matrix instructions, or with their emulation, and packs
/// nothing.
std::shared_ptr<GemmEngine> make_direct_f16_engine();

/// With no check of the kernels.
void multiply_f16_directly(Stream& stream, const Product& product, MatrixInstructions instructions);

}  // namespace gpucompute::detail
