#include "tuning/search.hpp"

#include <algorithm>
#include <set>

namespace gpucompute::detail {
namespace {

using Clock = std::chrono::steady_clock;

/// Smaller gains are as likely to be noise.
constexpr double worthwhile = 0.985;

}  // namespace

std::vector<Seconds> time_repetitions(const Workload& workload, int repetitions) {
  const auto time_batch = [&](int calls) {
    const auto start = Clock::now();
    for (int done = 0; done < calls; ++done) workload.call();
    workload.finish();
    return Seconds(Clock::now() - start) / calls;
  };
  time_batch(1);  // Compiles, and warms the caches.
  const int calls = static_cast<int>(std::clamp(Seconds(0.008) / time_batch(1), 1.0, 1000.0));
  std::vector<Seconds> times(static_cast<std::size_t>(repetitions));
  for (auto& time : times) time = time_batch(calls);
  return times;
}

Seconds median(std::vector<Seconds> times) {
  std::ranges::sort(times);
  return times.at(times.size() / 2);
}

std::optional<SearchResult> search(
    const Settings& start, const std::vector<Settings>& moves, Seconds limit,
    const std::function<std::optional<Seconds>(const Settings&)>& measure) {
  const auto deadline = Clock::now() + limit;
  SearchResult best{start, Seconds::max(), Seconds::max()};
  std::set<Settings> seen;
  Seconds longest_trial{};
  const auto try_out = [&](const Settings& settings) {
    const auto began = Clock::now();
    if (!seen.insert(settings).second || (best.tried > 0 && began + longest_trial > deadline))
      return false;
    const auto time = measure(settings);
    longest_trial = std::max<Seconds>(longest_trial, Clock::now() - began);
    ++best.tried;
    best.rejected += time ? 0 : 1;
    if (!time || *time >= best.time * worthwhile) return false;
    best.settings = settings;
    best.time = *time;
    return true;
  };
  try_out(start);
  best.starting_time = best.time;
  for (bool improved = true; improved;) {
    improved = false;
    for (auto move : moves) {
      move.insert(best.settings.begin(), best.settings.end());
      improved |= try_out(move);
    }
  }
  return best.time == Seconds::max() ? std::nullopt : std::optional(best);
}

}  // namespace gpucompute::detail
