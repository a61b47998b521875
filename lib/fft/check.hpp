#pragma once

#include "fft/engine.hpp"

namespace gpucompute::detail {

/// Runs `compiled` on a signal whose transform by `step` is known, in memory of its own.
bool gives_known_answer(Stream& stream, const Step& step, CompiledStep& compiled);

/// Whether `joined` agrees with two steps that have given their known answers.
bool gives_same_answer(Stream& stream, const PlannedStep& first, const PlannedStep& second,
                       CompiledStep& joined);

}  // namespace gpucompute::detail
