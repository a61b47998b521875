#pragma once

#include "fft/vkfft_plan.hpp"

namespace gpucompute::detail {

/// Runs the plan on a signal with a known transform, in memory of its own.
bool gives_known_answer(Stream& stream, const Step& step, VkfftPlan& plan);

}  // namespace gpucompute::detail
