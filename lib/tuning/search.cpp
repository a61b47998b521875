#include "tuning/search.hpp"

#include <algorithm>
#include <set>

namespace gpucompute::detail {
namespace {

using Clock = std::chrono::steady_clock;

/// Smaller gains are as likely to be noise.
constexpr double worthwhile = 0.985;

}  // namespace

Seconds time_calls(const std::function<void()>& call, const std::function<void()>& finish, Seconds budget) {
  const auto time_batch = [&](int calls) {
    const auto start = Clock::now();
    for (int done = 0; done < calls; ++done) call();
    finish();
    return Seconds(Clock::now() - start) / calls;
  };
  time_batch(1);  // Compiles, and warms the caches.
  const auto rough = time_batch(1);
  // Batches are long enough to hide the cost of waiting.
  const int calls = static_cast<int>(std::clamp(budget / 9 / rough, 1.0, 2000.0));
  std::vector<Seconds> times(rough * 9 > budget * 4 ? 3 : 9);
  for (auto& time : times) time = time_batch(calls);
  std::ranges::sort(times);
  return times[times.size() / 2];
}

std::optional<SearchResult> search(const Settings& start, const std::vector<Settings>& moves, Seconds limit,
                                   const std::function<std::optional<Seconds>(const Settings&)>& measure) {
  const auto deadline = Clock::now() + limit;
  SearchResult best{start, Seconds::max(), Seconds::max()};
  std::set<Settings> seen;
  Seconds longest_trial{};
  const auto try_out = [&](const Settings& settings) {
    const auto began = Clock::now();
    if (!seen.insert(settings).second || (best.tried > 0 && began + longest_trial > deadline)) return false;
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
