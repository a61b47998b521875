// Shapes at random, so that no figure rests on a chosen few.
#pragma once

#include <random>

#include "support/common.hpp"

namespace cltool {

bool is_made_of(std::int64_t length, const std::vector<std::int64_t>& primes);

/// Draws the same on every platform, which the standard's distributions do not.
class ShapeSampler {
 public:
  struct Range {
    std::int64_t least, most;
  };

  /// A shape holds 100 to 500 MB of the dtype, or 1 to 20 MB on a CPU.
  ShapeSampler(std::uint64_t seed, DType dtype, bool is_cpu);

  /// A batch and `ndim` sides. Only one side of every eighth shape has a prime factor over 7.
  Dims next(int ndim, Range sides);
  /// Spread evenly in the logarithm.
  std::int64_t draw(Range range);
  std::int64_t draw_elements() { return draw(elements_); }

 private:
  Dims lengths(int ndim, Range sides, bool has_large_prime);

  std::mt19937_64 bits_;
  Range elements_;
  int drawn_ = 0;
};

}  // namespace cltool
