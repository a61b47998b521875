// How one kernel transforms a line that it holds in local memory.
#pragma once

#include <optional>
#include <vector>

#include "fft/native/machine.hpp"

namespace gpucompute::detail::native {

struct LinePlan {
  std::int64_t points;
  /// The product of the radices, which is larger under Bluestein's algorithm.
  std::int64_t work_points;
  std::vector<std::int64_t> radices;
  /// An estimate for each point, in additions.
  double cost;
  /// More than 1 if the line is a whole image, whose radices are its columns' and then its rows'.
  std::int64_t rows = 1;

  std::int64_t row_points() const { return points / rows; }
  bool uses_bluestein() const { return work_points > points; }
  /// See `place` in kernels/fft/native/line.cl.
  std::int64_t gap_every() const;
  std::int64_t place(std::int64_t index) const { return index + index / gap_every(); }
  /// The local memory of a line, in values, with room for the extra bin of a real signal.
  std::int64_t pitch() const { return (place(work_points) + 1) | 1; }
};

LinePlan plan_line(std::int64_t points, const Machine& machine);
/// A whole image as one line. Nothing if a side needs Bluestein's algorithm.
std::optional<LinePlan> plan_image(std::int64_t rows, std::int64_t row_points,
                                   const Machine& machine);

/// The lengths with no prime factor over 7 that can convolve so many inputs into so many outputs,
/// from the shortest to a little longer.
std::vector<std::int64_t> convolution_lengths(std::int64_t inputs, std::int64_t outputs);

std::int64_t smallest_factor(std::int64_t number);
/// In rising order, with 1 and the number itself.
std::vector<std::int64_t> divisors(std::int64_t number);

}  // namespace gpucompute::detail::native
