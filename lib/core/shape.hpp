#pragma once

#include <bit>
#include <cstdint>
#include <gpucompute/dims.hpp>
#include <string_view>

namespace gpucompute::detail {

inline int rank_of(const Dims& dims) { return static_cast<int>(dims.size()); }

constexpr std::int64_t divide_up(std::int64_t a, std::int64_t b) { return (a + b - 1) / b; }
constexpr std::int64_t round_up(std::int64_t a, std::int64_t b) { return divide_up(a, b) * b; }

/// The least that is at least `count`.
constexpr std::int64_t power_of_two_above(std::int64_t count) {
  return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(count)));
}

inline std::int64_t product(const Dims& shape) {
  std::int64_t count = 1;
  for (const auto length : shape) count *= length;
  return count;
}

inline bool has(const Dims& dims, std::int64_t value) {
  return std::ranges::find(dims, value) != dims.end();
}

/// Refuses negative lengths, and shapes whose size in bytes would overflow.
void check_shape(const Dims& shape, DType dtype, std::string_view operation);

/// Refuses a result with more axes than a tensor can have.
void check_rank(int rank, std::string_view operation);

inline Dims filled(int rank, std::int64_t value) {
  Dims dims;
  for (int axis = 0; axis < rank; ++axis) dims.push_back(value);
  return dims;
}

/// first, first + 1, ..., stop - 1.
inline Dims axis_range(int first, int stop) {
  Dims axes;
  for (int axis = first; axis < stop; ++axis) axes.push_back(axis);
  return axes;
}

/// dims[axes[0]], dims[axes[1]], ...
inline Dims pick(const Dims& dims, const Dims& axes) {
  Dims picked;
  for (const auto axis : axes) picked.push_back(dims[static_cast<int>(axis)]);
  return picked;
}

Dims without(const Dims& dims, int axis);
/// With `others` in place of the entries from `first` up to `stop`.
Dims replaced(const Dims& dims, int first, int stop, const Dims& others);
inline Dims with(Dims dims, int axis, std::int64_t value) {
  dims[axis] = value;
  return dims;
}

Dims sorted(const Dims& dims);

inline Dims concatenate(Dims first, const Dims& second) {
  for (const auto value : second) first.push_back(value);
  return first;
}

int normalize_axis(std::int64_t axis, int rank, std::string_view operation);
/// Also refuses an axis that is named twice.
Dims normalize_axes(const Dims& axes, int rank, std::string_view operation);

Dims broadcast_shapes(const Dims& a, const Dims& b, std::string_view operation);
Dims contiguous_strides(const Dims& shape);

}  // namespace gpucompute::detail
