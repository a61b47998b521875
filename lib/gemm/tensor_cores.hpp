#pragma once

#include "gemm/product.hpp"

namespace gpucompute::detail {

/// As GENERATION in kernels/gemm/tensor_core.cl.
enum class TensorCores { emulated = 0, ampere = 80, hopper = 90 };
TensorCores tensor_cores_of(const Device& device);

/// Throws Unsupported without the local memory.
ProgramSource split_gemm_source(Stream& stream, DType dtype, TensorCores generation);

bool suits_tensor_cores(DType dtype);
bool is_faster_on_tensor_cores(const Device& device, const Product& product);

/// False, with `c` untouched, if the values are not finite or span too wide a range to keep the
/// accuracy of f32. Waits until the queue has found that out.
bool multiply_on_tensor_cores(Stream& stream, const Product& product, TensorCores generation);

}  // namespace gpucompute::detail
