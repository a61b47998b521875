// VkFFT's parameters: which exist, and what they should be.
#pragma once

#include "fft/step.hpp"
#include "runtime/stream.hpp"
#include "tuning/tuning_store.hpp"

namespace gpucompute::detail {

/// Refuses unknown names, values that VkFFT cannot survive, and settings that change the result.
void check_fft_settings(Stream& stream, const Settings& settings);

/// VkFFT 1.3.4 accepts these and never reads them.
bool is_ignored_by_vkfft(std::string_view name);

/// The settings for a step that has not been tuned.
Settings fft_rules(Stream& stream, const Step& step);

/// What to try, in order, when a plan gives a wrong answer.
std::vector<Settings> fft_fallbacks(const Step& step);

/// The changes that tuning tries, most promising first.
std::vector<Settings> fft_moves(Stream& stream, const Step& step);

}  // namespace gpucompute::detail
