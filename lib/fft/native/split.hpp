// Chooses the lengths of a step's passes.
#pragma once

#include <optional>
#include <vector>

#include "fft/native/machine.hpp"
#include "fft/plan/step.hpp"

namespace gpucompute::detail::native {

/// With fewer neighbouring lines than this, lanes are better filled from another axis.
constexpr std::int64_t fewest_lanes = 4;

struct Split {
  /// One for each pass; their product is the step's length. Of a real step, the first is real.
  std::vector<std::int64_t> lengths;
  /// An estimate for each element, in additions.
  double cost;
};

/// Nothing if the length has a prime factor that no kernel can hold. The number of lines has no
/// say, so that one set of kernels serves every batch.
std::optional<Split> split_length(const Step& step, const Machine& machine);

/// The padded length on which a step that cannot be split is convolved.
std::int64_t convolution_length(const Step& step, const Machine& machine);

/// The complex points that stand for this many real values.
inline std::int64_t points_of_reals(std::int64_t length) {
  return length % 2 == 0 ? length / 2 : length;
}

}  // namespace gpucompute::detail::native
