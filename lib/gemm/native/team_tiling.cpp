// The numbers come from timings of random shapes on an H100.
#include "gemm/native/team_tiling.hpp"

#include "gemm/native/job.h"

namespace gpucompute::detail {
namespace {

// Work-items for each compute unit. Teams grow until there are enough. If there are still too few,
// slices of the depth fill the device, although adding them takes another launch.
constexpr std::int64_t enough_items = 512, too_few_items = 256, resident_items = 1024;
constexpr std::int64_t most_rounds = 1024;  // Longer sums would round worse.

TileShape team_shape(const Device& device, const ProductSize& size) {
  const auto value_bytes = item_bytes(working_dtype(size.dtype));
  const auto own =
      std::min(value_bytes == 4 ? 4L : 2L, power_of_two_above(divide_up(size.n, WARP)));
  const auto wanted = power_of_two_above(
      divide_up(enough_items * device.info().compute_units * own, size.batch * size.n));
  if (size.b_runs_in_depth) {
    const auto group = device.group_size_up_to(256);
    const auto kept_busy = std::max(power_of_two_above(size.k / 16), 8L);
    const auto team = std::min({std::max<std::int64_t>(wanted, WARP), kept_busy, group});
    return {.rows = 1,
            .columns = group / team * own,
            .block_depth = 4 * team,
            .team = team,
            .team_columns = own};
  }
  const auto teams = device.group_size_up_to(WARP);
  const auto team = std::min(std::max(wanted, 8L),
                             device.group_size_up_to(value_bytes == 16 ? 512 : 1024) / teams);
  return {.rows = 1,
          .columns = teams * own,
          .block_depth = 4 * team,
          .team = team,
          .team_columns = own};
}

}  // namespace

Tiling tiling_for_teams(const Device& device, const ProductSize& size) {
  TileShape tile = team_shape(device, size);
  if (item_bytes(size.dtype) < 16) tile.resident = resident_items / tile.group_size();
  const auto items = busy_tiles(size, tile) * tile.group_size();
  const std::int64_t units = device.info().compute_units;
  const auto slices = items < too_few_items * units ? resident_items * units / items : 1;
  const auto rounds = std::max(divide_up(size.k, slices * tile.block_depth), 8L);
  return {tile, std::min(rounds, most_rounds) * tile.block_depth, time_of_memory(device, size)};
}

}  // namespace gpucompute::detail
