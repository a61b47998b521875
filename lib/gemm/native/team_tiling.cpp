// The numbers come from timings of random shapes on an H100.
#include "gemm/native/team_tiling.hpp"

#include "gemm/native/job.h"

namespace gpucompute::detail {
namespace {

// For each compute unit. If too few bytes would be on their way, slices of the depth fill the
// device. They come in several waves, so that all units finish together.
constexpr std::int64_t least_bytes_in_flight = 30 << 10, resident_items = 1024, waves = 4;

// Rounds of loads in a slice. Longer sums would round worse.
constexpr std::int64_t least_rounds = 2, most_rounds = 1024;
constexpr std::int64_t rounds_to_add_slices = 8;  // That launch takes as long as so many.

struct Team {
  std::int64_t members, columns;
};

class TeamTiler {
 public:
  TeamTiler(const Device& device, const ProductSize& size) : device_(device), size_(size) {}

  Tiling best() const {
    const TileShape whole = size_.b_runs_in_depth ? along_columns() : across_columns();
    if (fills_memory(whole) || rounds_of(whole) <= rounds_to_add_slices)
      return sliced(whole, most_rounds);
    const TileShape tile = size_.b_runs_in_depth ? whole : tile_across(widest_);
    const auto slices = divide_up(waves * resident_items * units_, items_of(tile));
    return sliced(tile, std::clamp(divide_up(rounds_of(tile), slices), least_rounds, most_rounds));
  }

 private:
  Tiling sliced(const TileShape& tile, std::int64_t rounds) const {
    return {tile, rounds * tile.block_depth, time_of_memory(device_, size_)};
  }

  std::int64_t rounds_of(const TileShape& tile) const {
    return divide_up(size_.k, tile.block_depth);
  }
  std::int64_t items_of(const TileShape& tile) const {
    return busy_tiles(size_, tile) * tile.group_size();
  }
  bool fills_memory(const TileShape& tile) const {
    const auto loads = tile.team_columns * tile.block_depth / tile.team;
    return items_of(tile) * loads * value_bytes_ >= least_bytes_in_flight * units_;
  }

  /// A team finishes its column in a few rounds, so the device goes through memory in order. Short
  /// columns are taken several at a time.
  TileShape along_columns() const {
    constexpr std::int64_t rounds = 3, least_team = 16, most_team = 256, least_group = 128;
    const auto wanted = std::max(power_of_two_above(size_.k / (rounds * loads_)), least_team);
    const auto team = std::min(wanted, device_.group_size_up_to(most_team));
    const auto at_once = std::clamp(power_of_two_above(divide_up(size_.k, team)), 4L, loads_);
    const auto teams = std::max(device_.group_size_up_to(least_group) / team, 1L);
    return tile_of({team, at_once < loads_ ? most_columns_ : 1}, teams, at_once);
  }

  /// The narrowest tile that gives no compute unit two, if there is one.
  TileShape across_columns() const {
    for (const Team team : {Team{32, 1}, Team{32, 2}, Team{16, most_columns_}}) {
      const TileShape tile = tile_across(team);
      if (busy_tiles(size_, tile) <= units_) return tile;
    }
    return tile_across(widest_);
  }

  TileShape tile_across(Team wanted) const {
    const auto teams = device_.group_size_up_to(WARP);
    const auto columns = std::min(wanted.columns, power_of_two_above(divide_up(size_.n, teams)));
    const auto sums_that_fit =
        std::bit_floor(device_.info().local_memory_bytes / static_cast<std::size_t>(value_bytes_));
    const auto group = device_.group_size_up_to(
        std::min(sums_that_fit / static_cast<std::size_t>(columns), std::size_t{resident_items}));
    return tile_of({std::min(wanted.members, group / teams), columns}, teams,
                   columns == 1 ? loads_ : loads_ / 2);
  }

  static TileShape tile_of(Team team, std::int64_t teams, std::int64_t at_once) {
    return {.rows = 1,
            .columns = teams * team.columns,
            .block_depth = at_once * team.members,
            .resident = resident_items / (team.members * teams),
            .team = team.members,
            .team_columns = team.columns};
  }

  const Device& device_;
  const ProductSize& size_;
  std::int64_t units_ = device_.info().compute_units;
  std::int64_t value_bytes_ = item_bytes(working_dtype(size_.dtype));
  std::int64_t loads_ = 64 / value_bytes_;  // In a work-item's round, if it has one column.
  std::int64_t most_columns_ = std::min(loads_ / 2, 4L);  // Of a team.
  Team widest_{8, most_columns_};
};

}  // namespace

Tiling tiling_for_teams(const Device& device, const ProductSize& size) {
  return TeamTiler(device, size).best();
}

}  // namespace gpucompute::detail
