// Two passes in one launch; kernels/fft/native/chain.cl tells how.
#pragma once

#include "fft/native/passes.hpp"

namespace gpucompute::detail::native {

struct Chain {
  /// Of one array. The second reads nothing of it but what the first has written.
  std::array<Pass, 2> passes;
  std::int64_t values_between;  // Complex ones, of each array.
  std::int64_t chunk_arrays;
  // No work-group waits for a later ticket as long as lead >= 1 and slots >= lead + 1.
  double lead;         // How far the first pass runs ahead, in chunks.
  std::int64_t slots;  // Chunks of scratch, if that is what lies between the passes.
};

/// The passes are laid out for so many arrays. Nothing if they would be no faster in one launch,
/// whatever the batch.
std::optional<Chain> plan_chain(std::array<Pass, 2> passes, std::int64_t arrays,
                                const Machine& machine);
std::optional<Chain> plan_fused_chain(const Fusion& fusion, const Machine& machine);

}  // namespace gpucompute::detail::native
