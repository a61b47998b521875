#pragma once

#include "gemm/native/tiling.hpp"

namespace gpucompute::detail {

/// Whether dense operands of the result's type go to local memory by themselves. The twin of the
/// tensor-core kernel takes the same path as the real one.
bool copies_values(const Device& device, DType dtype, Arithmetic arithmetic);

/// The tiling of warp_product.cl that should be fastest. Nothing if none fits the device.
std::optional<Tiling> tiling_for_warps(const Device& device, const ProductSize& size,
                                       Arithmetic arithmetic);

}  // namespace gpucompute::detail
