#include "fft/native/split.hpp"

#include <cmath>
#include <map>

#include "core/errors.hpp"
#include "core/shape.hpp"
#include "fft/native/group_fit.hpp"

namespace gpucompute::detail::native {
namespace {

/// Of reading an element from global memory and writing it.
constexpr double trip_cost = 80;
constexpr double misaligned_waste = 1.08;
/// For each doubling of one pass's length over the other's, as a chain gives both one work-group.
constexpr double imbalance_cost = 5;

double ratio(std::int64_t a, std::int64_t b) {
  return static_cast<double>(a) / static_cast<double>(b);
}

class Splitter {
 public:
  explicit Splitter(const Machine& machine) : machine_(machine) {}

  std::optional<Split> split(const Step& step) {
    const bool is_real = step.kind != StepKind::c2c;
    const auto points = is_real ? points_of_reals(step.length) : step.length;
    const auto lane_bytes = step.inner == 1 ? 0 : machine_.value_bytes;
    if (const auto whole = pass_cost(points, lane_bytes)) return Split{{step.length}, *whole};

    std::optional<Split> best;
    for (const auto first : divisors(step.length)) {
      if (first == 1 || first == step.length) continue;
      const auto first_points = is_real ? points_of_reals(first) : first;
      const auto bins = is_real ? first / 2 + 1 : first;
      const auto first_cost = pass_cost(first_points, machine_.value_bytes / (is_real ? 2 : 1));
      auto plan = first_cost ? later_passes(step.length / first) : std::nullopt;
      if (!plan) continue;
      const bool is_narrow = machine_.is_narrow(step.inner);
      plan->cost =
          *first_cost * ratio(first_points, first) * (is_narrow ? waste(step.length / first) : 1) +
          plan->cost * ratio(bins, first) * (is_narrow ? waste(bins) : 1);
      if (!machine_.has_vectors() && !is_real)
        plan->cost += imbalance_cost * std::abs(std::log2(ratio(first * first, step.length)));
      plan->lengths.insert(plan->lengths.begin(), first);
      if (!best || plan->cost < best->cost) best = std::move(plan);
    }
    return best;
  }

 private:
  /// What this many lines side by side add: on a CPU the lanes that have no line, and on a GPU rows
  /// that start in the middle of a sector.
  double waste(std::int64_t lines) const {
    if (machine_.has_vectors()) return ratio(round_up(lines, machine_.columns), lines);
    return lines % machine_.columns == 0 ? 1 : misaligned_waste;
  }

  /// Nothing if too few lines fit local memory. `lane_bytes` is as in LineDemand.
  std::optional<double> pass_cost(std::int64_t points, std::int64_t lane_bytes) {
    const auto lanes = lane_bytes == 0 ? machine_.vector_width : machine_.columns;
    if (points > machine_.longest_line || points * lanes > machine_.local_values)
      return std::nullopt;
    const auto [known, is_new] =
        costs_.try_emplace({points, machine_.has_vectors() ? 0 : lane_bytes});
    if (!is_new) return known->second;
    if (!machine_.has_vectors()) {
      const auto fit = fit_group({.points = points, .lane_bytes = lane_bytes}, machine_);
      return known->second = fit ? std::optional(fit->cost) : std::nullopt;
    }
    const auto line = plan_line(points, machine_);
    if (line.pitch() * lanes > machine_.local_values) return std::nullopt;
    // Short lines stay in a faster cache.
    return known->second = trip_cost + line.cost +
                           20 * std::sqrt(ratio(line.work_points, machine_.longest_line));
  }

  /// The passes after the first have plenty of neighbouring lines.
  std::optional<Split> later_passes(std::int64_t length) {
    if (const auto known = splits_.find(length); known != splits_.end()) return known->second;
    std::optional<Split> best;
    for (const auto first : divisors(length)) {
      const auto cost = first > 1 ? pass_cost(first, machine_.value_bytes) : std::nullopt;
      if (!cost) continue;
      auto plan = first == length ? Split{{}, 0} : later_passes(length / first);
      if (!plan) continue;
      plan->cost += *cost;
      plan->lengths.insert(plan->lengths.begin(), first);
      if (!best || plan->cost < best->cost) best = std::move(plan);
    }
    return splits_[length] = best;
  }

  const Machine& machine_;
  std::map<std::pair<std::int64_t, std::int64_t>, std::optional<double>> costs_;
  std::map<std::int64_t, std::optional<Split>> splits_;
};

}  // namespace

std::optional<Split> split_length(const Step& step, const Machine& machine) {
  return Splitter(machine).split(step);
}

Step padded_for_convolution(const Step& step, const Machine& machine) {
  Splitter splitter(machine);
  std::optional<Step> best;
  double least = HUGE_VAL;
  auto lengths = convolution_lengths(step.input().length, step.output().length);
  lengths.resize(std::min<std::size_t>(lengths.size(), 16));
  for (const auto length : lengths) {
    const Step padded{.outer = 1,
                      .length = length,
                      .inner = step.inner,
                      .kind = StepKind::c2c,
                      .is_double = step.is_double,
                      .is_in_place = false};
    const auto split = splitter.split(padded);
    const double cost = split ? split->cost * static_cast<double>(length) : HUGE_VAL;
    if (cost < least) std::tie(least, best) = std::pair(cost, padded);
  }
  if (!best) fail<Unsupported>("too little local memory for length {}", step.length);
  return *best;
}

}  // namespace gpucompute::detail::native
