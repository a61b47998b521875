// The weights come from timings of random shapes and settings on an H100. Other GPUs have about
// as many registers for each compute unit, and gain from the same things.
#include "fft/native/group_fit.hpp"

#include <bit>
#include <cmath>
#include <set>

#include "core/occupancy.hpp"

namespace gpucompute::detail::native {
namespace {

constexpr std::int64_t formula_registers = 16, total_registers = 32;

// In percent of a copy's time.
constexpr double base_cost = 80;
constexpr double stage_cost = 11;
constexpr double round_cost = 2;        // Each further butterfly that a work-item takes in a stage.
constexpr double idle_cost = 12;        // Each halving of the share of work-items that are busy.
constexpr double prime_cost = 0.5;      // Each unit of a prime radix over 7.
constexpr double operand_cost = 2;      // Each batch of a formula's operands in a butterfly.
constexpr double narrow_cost = 6;       // Stretches of 64 bytes; each halving multiplies it by 4.
constexpr double few_warps_cost = 8;    // Each halving of the warps on a compute unit.
constexpr double lone_group_cost = 10;  // Nothing computes while the only group loads columns.
constexpr double lone_rows_cost = 4;    // Rows are prefetched, which hides it all only in f32.
constexpr double barrier_cost = 25;     // Of a round trip in a lone group. Other groups hide it.
constexpr double small_cache_cost = 9;  // Local memory leaves little L1 for the loads in flight.
constexpr double tile_cost = 3;    // Each 64 KiB: a small batch spreads better in small groups.
constexpr double ticket_cost = 3;  // A chain's group of 16 KiB; larger ones draw fewer.

double real(std::int64_t number) { return static_cast<double>(number); }
std::int64_t floor_power(std::int64_t count) {
  return static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(std::max(count, 1L))));
}

std::int64_t largest_radix(const LinePlan& line) {
  return line.radices.empty() ? 1 : std::ranges::max(line.radices);
}

/// The best radices under each of several bounds. Larger ones take fewer stages and more registers.
std::vector<LinePlan> line_plans(const LineDemand& demand, Machine machine) {
  std::vector<LinePlan> plans;
  if (demand.points > machine.longest_line) return plans;
  // A round trip pays for each stage twice, so it gains from a butterfly of 5 x 7.
  const bool takes_35 = demand.turns_rows && !machine.is_double() && machine.largest_radix == 32;
  const auto most = takes_35 ? 35 : machine.largest_radix;
  for (const std::int64_t bound : {35, 32, 25, 20, 16, 12, 10, 8}) {
    machine.largest_radix = std::min(bound, most);
    auto plan = demand.rows == 1 ? plan_line(demand.points, machine)
                                 : plan_image(demand.rows, demand.points / demand.rows, machine);
    const auto is_unwanted = [](std::int64_t radix) { return radix == 33 || radix == 34; };
    if (plan && std::ranges::any_of(plan->radices, is_unwanted)) continue;
    // A short real row gains from a small first radix, with its long span.
    if (plan && demand.is_real && demand.lane_bytes == 0 && demand.points < 128)
      std::ranges::reverse(plan->radices);
    if (plan && (plans.empty() || plans.back().radices != plan->radices)) plans.push_back(*plan);
  }
  return plans;
}

/// Work-items of neighbouring lines spread evenly over the banks, and leave those between to their
/// neighbours in the same line.
std::int64_t pitch_for(const LinePlan& line, std::int64_t lanes, const Machine& machine) {
  const auto banks = 128 / machine.value_bytes;
  const auto apart = lanes > 1 ? floor_power(banks / lanes) : 1;
  const auto pitch = (divide_up(line.pitch() - 1, apart) | 1) * apart;
  return pitch * lanes <= machine.local_values ? pitch : line.pitch();
}

double cost_of_stages(const LineDemand& demand, const LinePlan& line, const GroupShape& group) {
  const auto stages = real(std::ssize(line.radices));
  double cost = 0;
  for (const auto radix : line.radices) {
    const auto butterflies = group.lanes * line.work_points / radix;
    const double busy =
        real(butterflies) / real(round_up(butterflies, round_up(group.size, warp_size)));
    const auto extra_rounds = divide_up(butterflies, group.size) - 1;
    cost += stage_cost + (round_cost * real(extra_rounds) - idle_cost * std::log2(busy)) / stages;
    if (radix > 7 && smallest_factor(radix) == radix) cost += prime_cost * real(radix - 7);
  }
  if (demand.turns_rows) cost += stage_cost * (stages - 1);
  return line.uses_bluestein() ? 2 * cost * real(line.work_points) / real(line.points) : cost;
}

/// Of the stretches of memory that neighbouring work-items take.
double cost_of_access(const LineDemand& demand, const LinePlan& line, const GroupShape& group,
                      const Machine& machine) {
  if (demand.lane_bytes != 0)
    return narrow_cost * std::pow(64 / real(group.lanes * demand.lane_bytes), 2);
  const auto workers =
      std::min(group.size / group.lanes,
               line.radices.size() > 1 ? line.work_points / largest_radix(line) : line.points);
  return workers < line.points ? narrow_cost * std::pow(32 / real(workers * machine.value_bytes), 2)
                               : 0;
}

/// A work-item loads a formula's operands eight at a time, and waits for each batch in turn.
double cost_of_formulas(const LineDemand& demand, const LinePlan& line) {
  if (!demand.has_formulas) return 0;
  return operand_cost * real(largest_radix(line) * (demand.is_real ? 2 : 1)) / 8;
}

/// A way to fill a work-group of some size, with the part of the cost that is its own.
struct Filling {
  const LinePlan* line;
  GroupShape group;
  double cost;
  LineDemand demand;

  std::int64_t values() const { return group.lanes * (group.pitch + demand.kept_values); }
  bool goes_across() const { return demand.lane_bytes != 0; }
};

std::set<std::int64_t> lane_counts(const LineDemand& demand, const LinePlan& line,
                                   std::int64_t size, const Machine& machine) {
  std::set<std::int64_t> counts;
  if (demand.lane_bytes != 0) {
    for (auto lanes = machine.columns; lanes * demand.lane_bytes <= 512; lanes *= 2)
      counts.insert(lanes);
    return counts;
  }
  // A butterfly of some stage for each work-item, or for every fourth.
  counts.insert(std::max(size / 4, 1L));
  for (const auto radix : line.radices)
    counts.insert(std::max(size * radix / line.work_points, 1L));
  return counts;
}

std::vector<Filling> list_fillings(const LineDemand& demand, const std::vector<LinePlan>& lines,
                                   std::int64_t size, const Machine& machine) {
  std::vector<Filling> fillings;
  for (const auto& line : lines) {
    for (const auto lanes : lane_counts(demand, line, size, machine)) {
      const GroupShape group{lanes, size, pitch_for(line, lanes, machine)};
      if (lanes <= size && lanes * (group.pitch + demand.kept_values) <= machine.local_values)
        fillings.push_back({&line, group,
                            cost_of_formulas(demand, line) + cost_of_stages(demand, line, group) +
                                cost_of_access(demand, line, group, machine),
                            demand});
    }
  }
  return fillings;
}

struct Occupancy {
  std::int64_t groups;
  double cost;
};

/// Nothing if the work-group needs more registers than there are.
std::optional<Occupancy> occupancy(const Filling& first, const Filling& second,
                                   const Machine& machine) {
  const auto radix = std::max(largest_radix(*first.line), largest_radix(*second.line));
  // The butterfly's values, and as many others as it takes to avoid spills.
  const auto registers =
      (machine.is_double() ? std::max(4 * radix + 44, 6 * radix + 16) : 2 * radix + 32) +
      (first.demand.has_formulas || second.demand.has_formulas ? formula_registers : 0) +
      (second.demand.has_totals ? total_registers : 0);
  const auto own_values = std::max(first.values(), second.values());
  const auto groups =
      resident_groups({first.group.size, registers, own_values * machine.value_bytes},
                      machine.local_values * machine.value_bytes);
  if (groups == 0) return std::nullopt;
  const auto warps = divide_up(first.group.size, warp_size);
  const auto values = own_values + reserved_local_bytes / machine.value_bytes;
  double cost = base_cost + few_warps_cost * std::log2(32 / real(groups * warps)) +
                tile_cost * real(values * machine.value_bytes) / 65536;
  if (groups == 1 && (first.goes_across() || second.goes_across())) {
    cost += lone_group_cost;
  } else if (groups == 1 && machine.is_double()) {
    cost += lone_rows_cost;
  }
  if (first.demand.turns_rows || second.demand.turns_rows) cost += barrier_cost / real(groups);
  if (7 * groups * values > 6 * machine.local_values) cost += small_cache_cost;
  return Occupancy{groups, cost};
}

std::vector<std::int64_t> group_sizes(const Machine& machine) {
  std::vector<std::int64_t> sizes{std::min(2 * warp_size, machine.group_size)};
  while (sizes.back() + warp_size <= machine.group_size) sizes.push_back(sizes.back() + warp_size);
  return sizes;
}

GroupFit as_fit(const Filling& filling, const Occupancy& occupancy) {
  GroupFit fit{*filling.line, filling.group, filling.cost + occupancy.cost};
  fit.group.resident = occupancy.groups;
  return fit;
}

}  // namespace

std::optional<GroupFit> fit_group(const LineDemand& demand, const Machine& machine) {
  const auto lines = line_plans(demand, machine);
  std::optional<GroupFit> best;
  for (const auto size : group_sizes(machine)) {
    for (const auto& filling : list_fillings(demand, lines, size, machine)) {
      const auto held = occupancy(filling, filling, machine);
      if (held && (!best || filling.cost + held->cost < best->cost)) best = as_fit(filling, *held);
    }
  }
  return best;
}

std::optional<std::array<GroupFit, 2>> fit_shared_group(const LineDemand& first,
                                                        const LineDemand& second,
                                                        const Machine& machine) {
  const std::array lines{line_plans(first, machine), line_plans(second, machine)};
  const auto fillings_with_tickets = [&](const LineDemand& demand, const auto& plans,
                                         std::int64_t size) {
    auto fillings = list_fillings(demand, plans, size, machine);
    for (auto& filling : fillings)
      filling.cost += ticket_cost * 16384 / real(filling.values() * machine.value_bytes);
    return fillings;
  };
  std::optional<std::array<GroupFit, 2>> best;
  double least = HUGE_VAL;
  for (const auto size : group_sizes(machine)) {
    const auto seconds = fillings_with_tickets(second, lines[1], size);
    for (const auto& one : fillings_with_tickets(first, lines[0], size)) {
      for (const auto& other : seconds) {
        const auto held = occupancy(one, other, machine);
        if (!held || one.cost + other.cost + 2 * held->cost >= least) continue;
        least = one.cost + other.cost + 2 * held->cost;
        best = {as_fit(one, *held), as_fit(other, *held)};
      }
    }
  }
  return best;
}

}  // namespace gpucompute::detail::native
