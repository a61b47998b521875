#pragma once

#include <cstdint>

namespace gpucompute::detail::native {

/// All that planning knows of a device, in one precision.
struct Machine {
  /// Lines in one vector of a CPU's work-item. 1 on a GPU, whose work-items share lines.
  std::int64_t vector_width;
  /// Neighbouring lines that a work-group takes, so that it uses all of each cache line.
  std::int64_t columns;
  /// Complex values that fit a work-group's local memory.
  std::int64_t local_values;
  std::int64_t group_size;
  /// The most points that one kernel transforms, even if more would fit.
  std::int64_t longest_line;
  /// The largest butterfly that is made of smaller ones, and the largest that is a prime's.
  std::int64_t largest_radix, largest_prime;

  /// Whether so few neighbouring lines would leave most lanes of a first pass empty.
  bool is_narrow(std::int64_t lines) const { return lines == 1 || 2 * lines < columns; }
  bool has_vectors() const { return vector_width > 1; }
};

}  // namespace gpucompute::detail::native
