#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <vector>

#include "tuning/tuning_store.hpp"

namespace gpucompute::detail {

using Seconds = std::chrono::duration<double>;

/// Work to be timed. `finish` waits for the calls made so far.
struct Workload {
  std::function<void()> call, finish;
};

/// Seconds per call in each repetition. A repetition makes enough calls to hide the cost of
/// waiting.
std::vector<Seconds> time_repetitions(const Workload& workload, int repetitions);
Seconds median(std::vector<Seconds> times);

/// Hears of each trial; no time means that the settings failed or were wrong.
using TrialObserver = std::function<void(const Settings&, std::optional<Seconds>)>;

struct SearchResult {
  Settings settings;
  Seconds time;
  Seconds starting_time;
  int tried = 0;
  int rejected = 0;
};

/// Applies each move, most promising first, to the best settings so far, and goes round again while
/// that helps. `measure` gives nothing for settings that fail or give a wrong answer. No trial
/// starts that is expected to end after the time limit. Nothing if no settings worked.
std::optional<SearchResult> search(
    const Settings& start, const std::vector<Settings>& moves, Seconds limit,
    const std::function<std::optional<Seconds>(const Settings&)>& measure);

}  // namespace gpucompute::detail
