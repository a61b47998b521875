// Two passes in one launch; kernels/fft/native/chain_frame.cl tells how.
#pragma once

#include "fft/native/passes.hpp"

namespace gpucompute::detail::native {

struct Chain {
  /// The second reads nothing of an array but what the first has written of it.
  std::array<Pass, 2> passes;
  std::int64_t arrays;
  std::int64_t values_between;  // Complex ones, of each array.
  std::int64_t chunk_arrays;
  // No work-group waits for a later ticket as long as lead >= 1 and slots >= lead + 1.
  double lead;         // How far the first pass runs ahead, in chunks.
  std::int64_t slots;  // Chunks of scratch, if that is what lies between the passes.
  /// Whether the batch is too large for the cache, which separate launches would else enjoy too.
  bool is_needed;
};

/// Nothing if the passes would be no faster in one launch, whatever the batch.
std::optional<Chain> plan_chain(std::array<Pass, 2> passes, std::int64_t arrays,
                                const Machine& machine);

}  // namespace gpucompute::detail::native
