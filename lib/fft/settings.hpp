// VkFFT's parameters: which exist, and what they should be.
#pragma once

#include "fft/step.hpp"
#include "runtime/stream.hpp"
#include "tuning/tuning_store.hpp"

namespace gpucompute::detail {

/// The most that VkFFT gets on a CPU, whatever the driver reports or the settings ask. A CPU keeps
/// all of a work-group on one thread's stack, and VkFFT's planning is made for a GPU's limits.
constexpr std::uint64_t cpu_local_memory = 64 << 10;
constexpr std::uint64_t cpu_group_size = 1024;

/// Refuses unknown names, values that VkFFT cannot survive, and settings that change the result.
void check_fft_settings(Stream& stream, const Settings& settings, std::string_view operation);

/// VkFFT 1.3.4 accepts these and never reads them.
bool is_ignored_by_vkfft(std::string_view name);

/// The settings for a step that has not been tuned.
Settings fft_rules(Stream& stream, const Step& step);

/// What to try, in order, when VkFFT has no plan or its plan gives a wrong answer.
std::vector<Settings> fft_fallbacks(const Step& step);

/// The changes that tuning tries, most promising first.
std::vector<Settings> fft_moves(Stream& stream, const Step& step);

}  // namespace gpucompute::detail
