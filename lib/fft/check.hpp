#pragma once

#include "fft/engine.hpp"

namespace gpucompute::detail {

/// Runs `compiled` on a signal whose transform by `step` is known, in memory of its own.
bool gives_known_answer(Stream& stream, const Step& step, CompiledStep& compiled);

}  // namespace gpucompute::detail
