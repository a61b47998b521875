#pragma once

#include <cstdint>

namespace gpucompute::detail::native {

/// All that planning knows of a device, in one precision.
struct Machine {
  /// Lines in one vector of a CPU's work-item. 1 on a GPU, whose work-items share lines.
  std::int64_t vector_width;
  /// The fewest neighbouring lines that a work-group takes, so that it uses what memory delivers.
  std::int64_t columns;
  /// Complex values that fit a work-group's local memory.
  std::int64_t local_values;
  std::int64_t group_size;
  /// The most points that one kernel transforms, even if more would fit.
  std::int64_t longest_line;
  /// The largest butterfly that is made of smaller ones, and the largest that is a prime's.
  std::int64_t largest_radix, largest_prime;
  std::int64_t value_bytes = 8;  // Of a complex value.
  /// The cache that all work-groups share, or 0 if that is not known.
  std::int64_t cache_bytes = 0;
  /// 1 if two passes may share a launch, which needs Capabilities::groups_may_wait, and else 0.
  std::int64_t chains = 0;
  bool has_ptx = false;  // As in Capabilities.

  /// Whether so few neighbouring lines would leave most lanes of a first pass empty.
  bool is_narrow(std::int64_t lines) const { return lines == 1 || 2 * lines < columns; }
  bool is_double() const { return value_bytes == 16; }
  bool has_vectors() const { return vector_width > 1; }
};

}  // namespace gpucompute::detail::native
