// How the native kernels share a product among work-groups.
#pragma once

#include "gemm/engine.hpp"

namespace gpucompute::detail {

enum class Arithmetic : std::int64_t { plain, tensor_cores };

/// What decides the code of a kernel, besides the dtype and the order of the operands.
struct TileShape {
  std::int64_t rows, columns;
  std::int64_t warp_rows = 0, warp_columns = 0;  // Of warp_product.cl.
  std::int64_t block_depth = 0;                  // 0 for a CPU's kernels.
  std::int64_t resident = 0;  // Work-groups that a compute unit should have the registers for.
  std::int64_t team = 0, team_columns = 0;  // Of team_product.cl.

  bool has_warps() const { return warp_rows != 0; }
  bool has_teams() const { return team != 0; }
  bool is_for_cpu() const { return block_depth == 0; }
  std::int64_t group_size() const;
};

struct Tiling {
  TileShape tile;
  std::int64_t slice_depth;
  Microseconds estimate = {};
};

/// Of the whole batch, without those that lie under the diagonal of a Gram matrix.
std::int64_t busy_tiles(const ProductSize& size, const TileShape& tile);

/// Of the values that a kernel computes with. It widens f16.
DType working_dtype(DType dtype);
/// The reals in one of a CPU's vectors.
std::int64_t vector_width(const Device& device, DType dtype);

/// Nothing if the device's work-groups or local memory are too small.
std::optional<Tiling> choose_tiling(const Device& device, const ProductSize& size,
                                    Arithmetic arithmetic);

}  // namespace gpucompute::detail
