// The costs are fitted to timings of random shapes and tiles on an H100. They only have to rank the
// tiles: `GemmRates` scales the result to the device.
#include "gemm/native/warp_tiling.hpp"

#include <set>

#include "core/occupancy.hpp"
#include "gemm/native/job.h"

namespace gpucompute::detail {
namespace {

constexpr std::int64_t most_sums = 72;  // In a lane's registers. With more, too few warps fit.
constexpr std::int64_t least_slice = 64;
constexpr std::int64_t longest_slice = 1 << 30;  // The kernel counts it in an i32.
constexpr std::int64_t least_warps = 2;          // For each scheduler. One alone takes as long.

// In cycles of a scheduler.
constexpr double cycles_in_microsecond = 1750;
constexpr double cell_cost = 12;   // A step of 16 x 8 real sums, on tensor cores.
constexpr double line_cost = 0.2;  // A step's real values of one line, from local memory.
constexpr double plain_line_cost = 3;
constexpr double copy_cost = 5;      // A value for each lane, and again for each of its words.
constexpr double store_cost = 13.5;  // One word of the results for each lane.
constexpr double warp_cost = 115;
// Only other work-groups hide these: the wait for a block, and that share of a warp's own time.
constexpr double block_wait = 400, waiting_share = 0.3;
constexpr Microseconds launch_time{4};
constexpr double unhidden_traffic = 0.5;  // The share of its time that the costs above leave out.

double as_real(std::int64_t number) { return static_cast<double>(number); }

class WarpTiler {
 public:
  WarpTiler(const Device& device, const ProductSize& size, Arithmetic arithmetic)
      : device_(device),
        size_(size),
        arithmetic_(arithmetic),
        value_bytes_(item_bytes(working_dtype(size.dtype))) {}

  std::optional<Tiling> best() const {
    std::optional<Tiling> best;
    for (const auto& tile : tiles()) {
      const auto at_once = tile.resident * device_.info().compute_units;
      const auto busy = busy_tiles(size_, tile);
      for (const std::int64_t waves : {0, 1, 2}) {
        const auto slices = std::min(waves * at_once / busy, size_.k / least_slice);
        const auto depth = std::min(
            round_up(divide_up(size_.k, std::max(slices, 1L)), tile.block_depth), longest_slice);
        const auto time = time_of(tile, busy, depth);
        if (!best || time < best->estimate) best = {tile, depth, time};
      }
    }
    return best;
  }

 private:
  /// A warp's part is about square, and a tile has up to four.
  std::vector<TileShape> tiles() const {
    constexpr std::array<std::pair<int, int>, 6> grids{
        {{1, 1}, {1, 2}, {2, 1}, {2, 2}, {1, 4}, {4, 1}}};
    const bool is_word = value_bytes_ == 4;
    const std::set<std::int64_t> depths{16, 128 / value_bytes_};
    std::vector<TileShape> tiles;
    for (std::int64_t rows = 16; rows <= (is_word ? 64 : 48); rows += 16) {
      for (const std::int64_t columns : {16, 24, 32, 48}) {
        if (registers_for(rows * columns / WARP) > most_sums || (columns == 48 && !is_word))
          continue;
        for (const auto& [down, across] : grids) {
          for (const std::int64_t depth : depths) {
            TileShape tile{down * rows, across * columns, rows, columns, depth};
            tile.resident = groups_at_once(tile);
            if (tile.resident > 0) tiles.push_back(tile);
          }
        }
      }
    }
    return tiles;
  }

  std::int64_t registers_for(std::int64_t values) const { return values * value_bytes_ / 4; }

  /// At least what the kernel declares, in any order of the operands.
  std::int64_t local_bytes(const TileShape& tile) const {
    const auto block = [&](std::int64_t lines) {
      return lines * tile.block_depth + std::max(4 * lines, 32 / value_bytes_ * tile.block_depth);
    };
    const auto blocks = 2 * (block(tile.rows) + block(tile.columns));
    return (std::max(blocks, tile.rows * ((tile.columns | 8) + 1)) + 4) * value_bytes_;
  }

  /// 0 if the tile is too large for the device.
  std::int64_t groups_at_once(const TileShape& tile) const {
    const auto group = tile.group_size();
    const auto reported = device_.info().local_memory_bytes;
    if (group > device_.group_size_up_to(256) || std::cmp_greater(local_bytes(tile), reported))
      return 0;
    const bool blocks_wait_in_registers =
        size_.narrow_elements != 0 || !copies_values(device_, size_.dtype, arithmetic_);
    const auto waiting =
        blocks_wait_in_registers ? (tile.rows + tile.columns) * tile.block_depth / group : 0;
    const auto registers =
        56 + registers_for(3 * tile.warp_rows * tile.warp_columns / WARP / 2 + waiting);
    const auto local = std::max(reported, device_.capabilities().unreported_local_memory);
    return resident_groups({group, registers, local_bytes(tile)}, static_cast<std::int64_t>(local));
  }

  /// Of one warp that multiplies one step. One whose part is all padding sits the step out.
  double cost_of_step(const TileShape& tile) const {
    const auto share = [](std::int64_t lines, std::int64_t of_warp, std::int64_t of_tile) {
      return as_real(round_up(lines, of_warp)) / as_real(round_up(lines, of_tile));
    };
    const auto parts = parts_of(size_.dtype);
    const auto cells = tile.warp_rows * tile.warp_columns / 128 * parts * parts;
    const auto lines = (tile.warp_rows + tile.warp_columns) * parts;
    return (as_real(cells) * cell_cost * (is_double(size_.dtype) ? 1.5 : 1) +
            as_real(lines) * (arithmetic_ == Arithmetic::plain ? plain_line_cost : line_cost)) *
           share(size_.m, tile.warp_rows, tile.rows) *
           share(size_.n, tile.warp_columns, tile.columns);
  }

  /// Arithmetic, waits and traffic overlap so little that their times are best added.
  Microseconds time_of(const TileShape& tile, std::int64_t busy, std::int64_t slice_depth) const {
    const auto slices = divide_up(size_.k, slice_depth);
    const auto depth = std::min(slice_depth, size_.k);
    const auto blocks = as_real(divide_up(depth, tile.block_depth));
    const auto items = as_real(tile.group_size());
    // On the diagonal of a Gram matrix, one block serves as both.
    const double shared = size_.is_gram && tile.rows == tile.columns
                              ? 2 / as_real(divide_up(size_.m, tile.rows) + 1)
                              : 0;
    const double lines = as_real(tile.rows + tile.columns) - shared * as_real(tile.rows);
    const double of_warp =
        warp_cost + as_real(divide_up(depth, STEP)) * cost_of_step(tile) +
        copy_cost * blocks * as_real(tile.block_depth * (1 + registers_for(1))) * lines / items +
        store_cost * as_real(registers_for(tile.rows * tile.columns)) / items;

    const auto groups = divide_up(busy * slices, device_.info().compute_units);
    const double cycles =
        as_real(std::max(divide_up(groups * tile.group_size() / WARP, schedulers), least_warps)) *
            of_warp +
        as_real(divide_up(groups, tile.resident)) * (waiting_share * of_warp + blocks * block_wait);
    const ProductSize shares{size_.dtype, slices * size_.batch, size_.m, size_.n, 0};
    const auto adding =
        slices > 1 ? launch_time + 2 * time_of_memory(device_, shares) : Microseconds();
    return launch_time + Microseconds(cycles / cycles_in_microsecond) + adding +
           unhidden_traffic * time_of_memory(device_, size_);
  }

  const Device& device_;
  const ProductSize& size_;
  Arithmetic arithmetic_;
  std::int64_t value_bytes_;
};

}  // namespace

bool copies_values(const Device& device, DType dtype, Arithmetic arithmetic) {
  return dtype != DType::f16 &&
         (arithmetic == Arithmetic::tensor_cores ||
          device.capabilities().matrix_instructions != MatrixInstructions::emulated);
}

std::optional<Tiling> tiling_for_warps(const Device& device, const ProductSize& size,
                                       Arithmetic arithmetic) {
  return WarpTiler(device, size, arithmetic).best();
}

}  // namespace gpucompute::detail
