#pragma once

#include "gemm/native/engine.hpp"

namespace gpucompute::detail {

/// Multiplies f64 and c128 as residues, with the device's i8 matrix instructions or with their
/// emulation. `plain` takes the products for which that could lose accuracy.
std::shared_ptr<GemmEngine> make_ozaki_engine(std::shared_ptr<NativeGemmEngine> plain);

/// With no check of the kernels, for a depth under 2^17. The first i32 of the result becomes 1 if
/// the product is computed, and 0 if `c` is left untouched.
Tensor try_with_residues(Stream& stream, const Product& product, MatrixInstructions instructions);

}  // namespace gpucompute::detail
