#pragma once

#include "gemm/engine.hpp"

namespace gpucompute::detail {

/// Throws Unsupported without the local memory.
ProgramSource split_product_source(Stream& stream, DType dtype, MatrixInstructions instructions);

Microseconds estimate_split_product(const Device& device, const ProductSize& size);

/// False, with `c` untouched, if the values are not finite or span too wide a range to keep the
/// accuracy of f32. Waits until the queue has found that out.
bool multiply_on_tensor_cores(Stream& stream, const Product& product,
                              MatrixInstructions instructions);

/// The same for f32 and c64, with no wait and no second try. The first i32 of the result becomes
/// what `multiply_on_tensor_cores` would return.
Tensor try_on_tensor_cores(Stream& stream, const Product& product, MatrixInstructions instructions);

}  // namespace gpucompute::detail
