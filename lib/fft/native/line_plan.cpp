#include "fft/native/line_plan.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace gpucompute::detail::native {
namespace {

/// Of loading a value from local memory, twiddling it and storing it, and on a GPU of the barrier.
double cost_of_stage(const Machine& machine) { return machine.has_vectors() ? 9 : 25; }

double butterfly_cost(std::int64_t radix) {
  const auto prime = smallest_factor(radix);
  if (prime == radix) return prime == 2 ? 2 : static_cast<double>(prime) + 1;
  return butterfly_cost(prime) + butterfly_cost(radix / prime) + 1;
}

/// The cheapest radices for `points` with none over `bound`, the largest first.
std::optional<LinePlan> factorize(std::int64_t points, std::int64_t bound, const Machine& machine) {
  if (points == 1) return LinePlan{1, 1, {}, 0};
  std::optional<LinePlan> best;
  for (auto radix = std::min(bound, points); radix > 1; --radix) {
    if (points % radix != 0) continue;
    const bool is_prime = smallest_factor(radix) == radix;
    if (radix > (is_prime ? machine.largest_prime : machine.largest_radix)) continue;
    auto plan = factorize(points / radix, radix, machine);
    if (!plan) continue;
    // The square prefers two middling radices to a large and a small one.
    plan->cost +=
        cost_of_stage(machine) + butterfly_cost(radix) + static_cast<double>(radix * radix) / 128;
    plan->radices.insert(plan->radices.begin(), radix);
    plan->points = plan->work_points = points;
    if (!best || plan->cost < best->cost) best = std::move(plan);
  }
  return best;
}

}  // namespace

std::int64_t LinePlan::gap_every() const {
  const auto first_span = radices.empty() ? 1 : work_points / radices[0];
  return first_span % 2 == 0 ? first_span : std::numeric_limits<std::int32_t>::max();
}

LinePlan plan_line(std::int64_t points, const Machine& machine) {
  const auto bound = std::max(machine.largest_prime, machine.largest_radix);
  if (auto direct = factorize(points, bound, machine)) return std::move(*direct);
  LinePlan best{.points = points, .work_points = 0, .radices = {}, .cost = HUGE_VAL};
  for (const auto length : convolution_lengths(points, points)) {
    auto plan = factorize(length, bound, machine);
    if (!plan) continue;
    plan->points = points;
    plan->cost = 2 * (plan->cost + cost_of_stage(machine)) * static_cast<double>(length) /
                 static_cast<double>(points);
    if (plan->cost < best.cost) best = std::move(*plan);
  }
  return best;
}

std::optional<LinePlan> plan_image(std::int64_t rows, std::int64_t row_points,
                                   const Machine& machine) {
  auto image = plan_line(rows, machine);
  const auto row = plan_line(row_points, machine);
  if (image.uses_bluestein() || row.uses_bluestein()) return std::nullopt;
  image.points = image.work_points = rows * row_points;
  image.radices.insert(image.radices.end(), row.radices.begin(), row.radices.end());
  image.rows = rows;
  return image;
}

std::vector<std::int64_t> convolution_lengths(std::int64_t inputs, std::int64_t outputs) {
  const auto least = inputs + outputs - 1;
  std::vector<std::int64_t> lengths{1};
  for (const std::int64_t prime : {7, 5, 3, 2}) {
    for (std::size_t at = 0; at < lengths.size(); ++at) {
      if (lengths[at] < least) lengths.push_back(lengths[at] * prime);
    }
  }
  std::erase_if(lengths, [&](std::int64_t length) { return length < least; });
  std::ranges::sort(lengths);
  std::erase_if(lengths,
                [most = lengths[0] + lengths[0] / 8](auto length) { return length > most; });
  return lengths;
}

std::int64_t smallest_factor(std::int64_t number) {
  for (std::int64_t factor = 2; factor * factor <= number; ++factor) {
    if (number % factor == 0) return factor;
  }
  return number;
}

std::vector<std::int64_t> divisors(std::int64_t number) {
  std::vector<std::int64_t> all;
  for (std::int64_t divisor = 1; divisor * divisor <= number; ++divisor) {
    if (number % divisor != 0) continue;
    all.push_back(divisor);
    if (divisor * divisor != number) all.push_back(number / divisor);
  }
  std::ranges::sort(all);
  return all;
}

}  // namespace gpucompute::detail::native
