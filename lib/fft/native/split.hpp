// Chooses the lengths of a step's passes.
#pragma once

#include <optional>
#include <vector>

#include "fft/native/machine.hpp"
#include "fft/plan/step.hpp"

namespace gpucompute::detail::native {

struct Split {
  /// One for each pass; their product is the step's length. Of a real step, the first is real.
  std::vector<std::int64_t> lengths;
  /// An estimate for each element, to compare with others on the same machine.
  double cost;
};

/// Nothing if the length has a prime factor that no kernel can hold. Only whether `inner` is 1 or
/// narrow has a say besides the length, so that one set of kernels serves every batch.
std::optional<Split> split_length(const Step& step, const Machine& machine);

/// The complex step, of one array, by which a step that cannot be split is convolved. It can be
/// split, or else this throws Unsupported.
Step padded_for_convolution(const Step& step, const Machine& machine);

/// The complex points that stand for this many real values.
inline std::int64_t points_of_reals(std::int64_t length) {
  return length % 2 == 0 ? length / 2 : length;
}

}  // namespace gpucompute::detail::native
