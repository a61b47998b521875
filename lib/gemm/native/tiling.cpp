#include "gemm/native/tiling.hpp"

#include "gemm/native/job.h"

namespace gpucompute::detail {
namespace {

/// Real multiply-adds, with those in double precision counted twice.
double terms_of(DType dtype, std::int64_t results, std::int64_t depth) {
  const auto each = parts_of(dtype) * item_bytes(working_dtype(dtype)) / 4;
  return static_cast<double>(results * each) * static_cast<double>(depth);
}

Tiling tiling_for_vectors(const Device& device, const ProductSize& size) {
  const auto strip = 2 * vector_width(device, size.dtype) / parts_of(size.dtype);
  const auto even_tile = [&](std::int64_t side) {
    const auto share = [&](std::int64_t lines) { return divide_up(lines, divide_up(lines, side)); };
    return TileShape{size.m == 1 ? 1 : round_up(share(size.m), STRIP_ROWS),
                     round_up(share(size.n), strip)};
  };
  // Idle cores take smaller tiles, or slices of a deep product, which copy nothing twice.
  const std::int64_t wanted = 4L * device.info().compute_units;
  const bool is_deep = size.k > 8 * std::max(size.m, size.n);
  const std::int64_t most = size.m == 1 ? LONGEST_ROW : MOST_LINES;
  std::int64_t side = most;
  while (!is_deep && side > most / 4 && busy_tiles(size, even_tile(side)) < wanted) side /= 2;
  const TileShape tile = even_tile(side);
  const auto slices =
      std::max<std::int64_t>(std::min(wanted / busy_tiles(size, tile), size.k / 512), 1);
  const double terms = terms_of(size.dtype, size.batch * size.m * size.n, size.k);
  return {tile, divide_up(size.k, slices),
          Microseconds(terms / 30e3 / device.info().compute_units)};
}

/// A lane holds 256 bytes of sums at most, and about half as much of the block that is on its way.
/// More would not fit its registers.
std::optional<TileShape> tile_for_warps(const Device& device, DType dtype, std::int64_t rows,
                                        std::int64_t columns) {
  const auto bytes = item_bytes(working_dtype(dtype));
  TileShape tile{rows, columns, std::min<std::int64_t>(rows, bytes == 4 && columns >= 64 ? 64 : 32),
                 std::min<std::int64_t>(columns, bytes == 16 ? 16 : 32)};
  const auto group = tile.group_size();
  if (group > device.group_size_up_to(256)) return std::nullopt;
  for (tile.block_depth = 128 / bytes; tile.block_depth >= STEP; tile.block_depth /= 2) {
    const auto depth = tile.block_depth;
    // The blocks, and in their place afterwards eight rows of each warp's results.
    const auto local_bytes = std::max((rows + columns) * (depth + 4) * bytes + 64 * depth,
                                      group / WARP * 8 * (tile.warp_columns + 8) * bytes);
    if ((rows + columns) * depth * bytes <= (depth > STEP ? 128 : 192) * group &&
        std::min(rows, columns) * depth >= group &&
        std::cmp_less(local_bytes, device.info().local_memory_bytes))
      return tile;
  }
  return std::nullopt;
}

/// The rates only weigh padding against idle units. `GemmRates` puts the device's own in their
/// place. A compute unit is taken to run four warps at a time.
Microseconds time_of_warps(const Device& device, const ProductSize& size, const Tiling& tiling) {
  const TileShape& tile = tiling.tile;
  const auto slices = divide_up(size.k, tiling.slice_depth);
  const auto warps = busy_tiles(size, tile) * slices * tile.group_size() / WARP;
  const auto rounds = divide_up(warps, 4L * device.info().compute_units);
  const double copying =
      16.0 / static_cast<double>(tile.rows) + 16.0 / static_cast<double>(tile.columns);
  constexpr std::int64_t start_and_end = 16;  // As steps of depth.
  const double terms = terms_of(size.dtype, rounds * tile.warp_rows * tile.warp_columns,
                                tiling.slice_depth + start_and_end);
  return Microseconds((slices > 1 ? 8 : 4) + terms * (1 + copying) / 60e3);
}

std::optional<Tiling> tiling_for_warps(const Device& device, const ProductSize& size) {
  std::optional<Tiling> best;
  constexpr std::array sides{16, 32, 64, 128};
  for (const auto rows : sides) {
    for (const auto columns : sides) {
      const auto tile = tile_for_warps(device, size.dtype, rows, columns);
      if (!tile) continue;
      const auto warps = busy_tiles(size, *tile) * tile->group_size() / WARP;
      for (const std::int64_t warps_per_unit : {0, 8, 16}) {
        const auto filling = warps_per_unit * device.info().compute_units / warps;
        const auto slices = std::max<std::int64_t>(std::min(filling, size.k / 128), 1);
        Tiling tiling{*tile, round_up(divide_up(size.k, slices), tile->block_depth)};
        tiling.estimate = time_of_warps(device, size, tiling);
        // Of equals the later, which is taller or has more warps in flight, tends to be faster.
        if (!best || tiling.estimate <= best->estimate) best = tiling;
      }
    }
  }
  return best;
}

}  // namespace

std::int64_t TileShape::group_size() const {
  return has_warps() ? WARP * (rows / warp_rows) * (columns / warp_columns) : 1;
}

std::int64_t busy_tiles(const ProductSize& size, const TileShape& tile) {
  const auto down = divide_up(size.m, tile.rows);
  const auto across = divide_up(size.n, tile.columns);
  return size.batch * (size.is_gram ? (down * across + std::max(down, across)) / 2 : down * across);
}

DType working_dtype(DType dtype) { return promote(dtype, DType::f32); }

std::int64_t vector_width(const Device& device, DType dtype) {
  return std::clamp<std::int64_t>(device.limits().vector_bytes / (is_double(dtype) ? 8 : 4), 2, 16);
}

std::optional<Tiling> choose_tiling(const Device& device, const ProductSize& size,
                                    Arithmetic arithmetic) {
  if (device.is_cpu() && arithmetic == Arithmetic::plain) return tiling_for_vectors(device, size);
  auto tiling = tiling_for_warps(device, size);
  if (!tiling) return tiling;
  if (arithmetic == Arithmetic::tensor_cores) tiling->estimate *= 0.7;
  tiling->estimate = std::max(tiling->estimate, time_of_memory(device, size));
  return tiling;
}

}  // namespace gpucompute::detail
