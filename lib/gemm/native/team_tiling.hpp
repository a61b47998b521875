#pragma once

#include "gemm/native/tiling.hpp"

namespace gpucompute::detail {

/// The tiling of team_product.cl, for a product of one row.
Tiling tiling_for_teams(const Device& device, const ProductSize& size);

}  // namespace gpucompute::detail
