#pragma once

#include "fft/step_cache.hpp"
#include "tuning/search.hpp"

namespace gpucompute::detail {

/// Searches for the fastest settings that give a known answer, and stores them.
SearchResult tune_fft_step(Stream& stream, const FftEngine& engine, const Step& step, Seconds limit,
                           const TrialObserver& observe);

}  // namespace gpucompute::detail
