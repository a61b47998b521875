#pragma once

#include "gemm/native/tiling.hpp"

namespace gpucompute::detail {

/// The tiling of warp_product.cl that should be fastest. Nothing if none fits the device.
std::optional<Tiling> tiling_for_warps(const Device& device, const ProductSize& size,
                                       Arithmetic arithmetic);

}  // namespace gpucompute::detail
