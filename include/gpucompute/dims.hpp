/// @file
/// Shapes, strides and lists of axes.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <gpucompute/dtype.hpp>
#include <ranges>
#include <string>

namespace gpucompute {

/// Up to eight signed integers, held inline: a shape, strides or a list of axes.
class GPUCOMPUTE_API Dims {
 public:
  /// The most entries, and so the most axes of a tensor.
  static constexpr std::size_t capacity = 8;

  /// From integers: `{2, 3}`, or `{}` for none. Throws InvalidArgument for more than eight.
  template <Integer... I>
  Dims(I... values) {
    (push_back(static_cast<std::int64_t>(values)), ...);
  }

  /// From a range of integers. Throws InvalidArgument for more than eight.
  template <std::ranges::input_range R>
  requires Integer<std::ranges::range_value_t<R>> Dims(const R& values) {
    for (const auto value : values) push_back(static_cast<std::int64_t>(value));
  }

  /// The number of entries: of a shape, the rank.
  std::size_t size() const { return size_; }
  /// Whether there are no entries.
  bool empty() const { return size_ == 0; }

  /// One entry; negative counts from the end. Throws InvalidArgument if there is no such entry.
  std::int64_t operator[](int axis) const { return values_[position(axis)]; }
  /// The same, to change it.
  std::int64_t& operator[](int axis) { return values_[position(axis)]; }

  /// The first entry.
  const std::int64_t* begin() const { return values_.data(); }
  /// One past the last entry.
  const std::int64_t* end() const { return values_.data() + size_; }

  /// Appends an entry. Throws InvalidArgument if there are eight already.
  void push_back(std::int64_t value) {
    if (size_ == capacity) throw_full();
    values_[size_++] = value;
  }

  /// Whether both have the same entries in the same order.
  bool operator==(const Dims& other) const {
    return std::equal(begin(), end(), other.begin(), other.end());
  }

 private:
  std::size_t position(int axis) const {
    const auto from_start = static_cast<std::size_t>(axis) + (axis < 0 ? size_ : 0);
    if (from_start >= size_) throw_out_of_range(axis);
    return from_start;
  }
  [[noreturn]] void throw_full() const;
  [[noreturn]] void throw_out_of_range(int axis) const;

  std::array<std::int64_t, capacity> values_ = {};
  std::size_t size_ = 0;
};

/// As Python prints a tuple: "(2, 3)".
GPUCOMPUTE_API std::string to_string(const Dims& dims);

}  // namespace gpucompute
