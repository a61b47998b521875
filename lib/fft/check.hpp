#pragma once

#include "fft/engine.hpp"

namespace gpucompute::detail {

/// Runs `compiled` on a signal whose transform by `step` is known, in memory of its own.
bool gives_known_answer(Stream& stream, const Step& step, CompiledStep& compiled);

/// Whether `joined` agrees with two steps that have given their known answers.
bool gives_same_answer(Stream& stream, const PlannedStep& first, const PlannedStep& second,
                       CompiledStep& joined);

/// The same for a fused step's kernels, with the plainest formulas that try all of the transform.
bool gives_known_answer(Stream& stream, const Fusion& fusion, FusedStep& fused);

/// What a fused chain does, in launches that have given their known answers.
struct Unchained {
  std::shared_ptr<FusedStep> fused;
  std::shared_ptr<CompiledStep> neighbour;  // Null if the chain has none.
};
/// On the fusion's own batch.
bool gives_same_answer(Stream& stream, const Fusion& fusion, FusedStep& chain,
                       const Unchained& apart);

}  // namespace gpucompute::detail
