// The numbers come from timings of random shapes on an H100.
#include "gemm/native/team_tiling.hpp"

#include "gemm/native/job.h"

namespace gpucompute::detail {
namespace {

// For each compute unit. Teams grow until there are enough work-items. If too few bytes would even
// then be on their way, slices of the depth fill the device, although adding them takes a launch.
constexpr std::int64_t enough_items = 512, resident_items = 1024, least_bytes_in_flight = 24 << 10;
constexpr std::int64_t most_rounds = 1024;  // Longer sums would round worse.
constexpr std::int64_t loads_at_once = 4;   // By a work-item, from each of its columns.

class TeamTiler {
 public:
  TeamTiler(const Device& device, const ProductSize& size)
      : device_(device), size_(size), value_bytes_(item_bytes(working_dtype(size.dtype))) {}

  Tiling best() const {
    const std::int64_t most_own = value_bytes_ == 4 ? 4 : 2;  // Columns of a team.
    const auto own = std::min(most_own, power_of_two_above(divide_up(size_.n, WARP)));
    TileShape tile =
        size_.b_runs_in_depth ? along_columns(own) : across_columns(own, loads_at_once);
    // Narrower tiles give more compute units one each, and have registers for more loads.
    for (auto fewer = own / 2; !size_.b_runs_in_depth && fewer > 0; fewer /= 2) {
      const TileShape narrow = across_columns(fewer, (value_bytes_ == 16 ? 1 : 2) * loads_at_once);
      if (busy_tiles(size_, narrow) <= units_ && fills_memory(narrow)) tile = narrow;
    }
    if (value_bytes_ < 16) tile.resident = resident_items / tile.group_size();
    const auto slices =
        fills_memory(tile) ? 1 : std::max(resident_items * units_ / items_of(tile), 1L);
    const auto rounds = std::clamp(divide_up(size_.k, slices * tile.block_depth), 8L, most_rounds);
    return {tile, rounds * tile.block_depth, time_of_memory(device_, size_)};
  }

 private:
  std::int64_t items_of(const TileShape& tile) const {
    return busy_tiles(size_, tile) * tile.group_size();
  }
  bool fills_memory(const TileShape& tile) const {
    const auto loads = tile.team_columns * tile.block_depth / tile.team;
    return items_of(tile) * loads * value_bytes_ >= least_bytes_in_flight * units_;
  }
  std::int64_t wanted_team(std::int64_t own) const {
    return power_of_two_above(divide_up(enough_items * units_ * own, size_.batch * size_.n));
  }

  TileShape along_columns(std::int64_t own) const {
    const auto group = device_.group_size_up_to(256);
    const auto kept_busy = std::max(power_of_two_above(size_.k / 16), 8L);
    const auto team = std::min({std::max<std::int64_t>(wanted_team(own), WARP), kept_busy, group});
    return {.rows = 1,
            .columns = group / team * own,
            .block_depth = loads_at_once * team,
            .team = team,
            .team_columns = own};
  }

  TileShape across_columns(std::int64_t own, std::int64_t at_once) const {
    const auto teams = device_.group_size_up_to(WARP);
    const auto largest = device_.group_size_up_to(value_bytes_ == 16 ? 512 : 1024) / teams;
    const auto team = std::min(std::max(wanted_team(own), 8L), largest);
    return {.rows = 1,
            .columns = teams * own,
            .block_depth = at_once * team,
            .team = team,
            .team_columns = own};
  }

  const Device& device_;
  const ProductSize& size_;
  std::int64_t value_bytes_;
  std::int64_t units_ = device_.info().compute_units;
};

}  // namespace

Tiling tiling_for_teams(const Device& device, const ProductSize& size) {
  return TeamTiler(device, size).best();
}

}  // namespace gpucompute::detail
