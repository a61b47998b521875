#pragma once

#include "fft/engine.hpp"

namespace gpucompute::detail {

/// Supports every step on every device.
std::shared_ptr<const FftEngine> make_vkfft_engine();

/// VkFFT 1.3.4 accepts these settings and never reads them.
bool is_ignored_by_vkfft(std::string_view name);
std::string vkfft_version();

}  // namespace gpucompute::detail
