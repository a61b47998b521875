#include "gemm/native/tiling.hpp"

#include "gemm/native/job.h"
#include "gemm/native/team_tiling.hpp"
#include "gemm/native/warp_tiling.hpp"

namespace gpucompute::detail {
namespace {

/// Real multiply-adds, with those in double precision counted twice.
double terms_of(DType dtype, std::int64_t results, std::int64_t depth) {
  const auto each = parts_of(dtype) * item_bytes(working_dtype(dtype)) / 4;
  return static_cast<double>(results * each) * static_cast<double>(depth);
}

/// Of a CPU's tile. Narrow ones would cut the rows of a vector's matrix into pieces that are slow
/// to read, so there slices come first.
std::int64_t least_side(const ProductSize& size, bool has_slices_for_all_cores) {
  if (size.m != 1) return MOST_LINES / 4;
  if (size.b_runs_in_depth) return 64;
  return has_slices_for_all_cores ? LONGEST_ROW : 256;
}

Tiling tiling_for_cpu(const Device& device, const ProductSize& size) {
  const auto strip = 2 * vector_width(device, size.dtype) / parts_of(size.dtype);
  const auto even_tile = [&](std::int64_t side) {
    const auto share = [&](std::int64_t lines) { return divide_up(lines, divide_up(lines, side)); };
    return TileShape{size.m == 1 ? 1 : round_up(share(size.m), STRIP_ROWS),
                     round_up(share(size.n), strip)};
  };
  // Idle cores take smaller tiles, or slices of a deep product, which copy nothing twice.
  const std::int64_t wanted = 4L * device.info().compute_units;
  const bool is_deep = size.k > 8 * std::max(size.m, size.n);
  const auto most_slices = std::max(size.k / 512, 1L);
  const auto least = least_side(size, most_slices >= device.info().compute_units);
  std::int64_t side = size.m == 1 ? LONGEST_ROW : MOST_LINES;
  while (!is_deep && side > least && busy_tiles(size, even_tile(side)) < wanted) side /= 2;
  const TileShape tile = even_tile(side);
  const auto slices = std::clamp(wanted / busy_tiles(size, tile), 1L, most_slices);
  const double terms = terms_of(size.dtype, size.batch * size.m * size.n, size.k);
  return {tile, divide_up(size.k, slices),
          Microseconds(terms / 30e3 / device.info().compute_units)};
}

}  // namespace

std::int64_t TileShape::group_size() const {
  if (has_teams()) return team * columns / team_columns;
  return has_warps() ? WARP * (rows / warp_rows) * (columns / warp_columns) : 1;
}

std::int64_t busy_tiles(const ProductSize& size, const TileShape& tile) {
  const auto down = divide_up(size.m, tile.rows);
  const auto across = divide_up(size.n, tile.columns);
  std::int64_t tiles = down * across;
  for (std::int64_t row = 1; size.is_gram && row < down; ++row)
    tiles -= row * tile.rows / tile.columns;
  return size.batch * tiles;
}

DType working_dtype(DType dtype) { return promote(dtype, DType::f32); }

std::int64_t vector_width(const Device& device, DType dtype) {
  return std::clamp<std::int64_t>(device.limits().vector_bytes / (is_double(dtype) ? 8 : 4), 2, 16);
}

std::optional<Tiling> choose_tiling(const Device& device, const ProductSize& size,
                                    Arithmetic arithmetic) {
  if (device.is_cpu() && arithmetic == Arithmetic::plain) return tiling_for_cpu(device, size);
  if (size.m == 1) return tiling_for_teams(device, size);
  return tiling_for_warps(device, size, arithmetic);
}

}  // namespace gpucompute::detail
