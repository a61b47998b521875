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

/// Idle cores take smaller tiles, or slices of a deep product, which copy nothing twice.
class CpuTiler {
 public:
  CpuTiler(const Device& device, const ProductSize& size)
      : size_(size),
        cores_(device.info().compute_units),
        strip_(2 * vector_width(device, size.dtype) / parts_of(size.dtype)) {}

  Tiling best() const {
    const TileShape tile = size_.m == 1 ? tile_for_row() : tile_between(MOST_LINES, MOST_LINES / 4);
    const auto slices = std::clamp(wanted_ / busy_tiles(size_, tile), 1L, most_slices_);
    const double terms = terms_of(size_.dtype, size_.batch * size_.m * size_.n, size_.k);
    return {tile, divide_up(size_.k, slices),
            Microseconds(terms / 30e3 / static_cast<double>(cores_))};
  }

 private:
  TileShape even_tile(std::int64_t side) const {
    const auto share = [&](std::int64_t lines) { return divide_up(lines, divide_up(lines, side)); };
    return {size_.m == 1 ? 1 : round_up(share(size_.m), STRIP_ROWS),
            round_up(share(size_.n), strip_)};
  }

  TileShape tile_between(std::int64_t most, std::int64_t least) const {
    const bool is_deep = size_.k > 8 * std::max(size_.m, size_.n);
    std::int64_t side = most;
    while (!is_deep && side > least && busy_tiles(size_, even_tile(side)) < wanted_) side /= 2;
    return even_tile(side);
  }

  /// Narrow tiles would cut the matrix's rows into pieces that are slow to read, so there slices
  /// come first.
  TileShape tile_for_row() const {
    if (size_.b_runs_in_depth) return tile_between(LONGEST_ROW, 64);
    return tile_between(LONGEST_ROW, most_slices_ >= cores_ ? LONGEST_ROW : 256);
  }

  const ProductSize& size_;
  std::int64_t cores_, strip_;
  std::int64_t wanted_ = 4 * cores_;  // Work-groups.
  std::int64_t most_slices_ = std::max(size_.k / 512, 1L);
};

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
  if (device.is_cpu() && arithmetic == Arithmetic::plain) return CpuTiler(device, size).best();
  if (size.m == 1) return tiling_for_teams(device, size);
  return tiling_for_warps(device, size, arithmetic);
}

}  // namespace gpucompute::detail
