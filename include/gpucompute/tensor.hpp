/// @file
/// Tensors and their views.
#pragma once

#include <cstdint>
#include <gpucompute/dims.hpp>
#include <gpucompute/dtype.hpp>
#include <memory>
#include <optional>

namespace gpucompute {
namespace detail {

class Allocation;

/// Where the elements of a view lie. Strides and the offset count elements.
struct Layout {
  DType dtype = DType::f32;
  Dims shape = {};
  Dims strides = {};
  std::int64_t offset = 0;
  bool operator==(const Layout& other) const = default;
};

}  // namespace detail

/// A shared handle on a strided view of device memory. Copies and views never copy data, and a
/// tensor may outlive its Context and Queue objects.
///
/// Asking a tensor that refers to nothing for a property or a view throws InvalidArgument. Negative
/// axes and indices count from the end.
class GPUCOMPUTE_API Tensor {
 public:
  /// Refers to nothing, as does a tensor that was moved from.
  Tensor() = default;
  /// Another handle on the same elements. Queue::eval copies them.
  Tensor(const Tensor& other) = default;
  /// Takes over the handle.
  Tensor(Tensor&& other) noexcept = default;
  /// Rebinds the handle. Queue::assign writes elements.
  Tensor& operator=(const Tensor& other) & = default;
  /// Rebinds the handle, and takes over that of `other`.
  Tensor& operator=(Tensor&& other) & noexcept = default;
  /// Whether the handle refers to a tensor. It says nothing of the values.
  explicit operator bool() const& { return allocation_ != nullptr; }
  /// The same of a temporary, where it is almost always a mistake, so it draws a warning.
  [[deprecated(
      "this asks whether there is a tensor, and of a result that is always true; for its value, "
      "write queue.item<bool>(tensor)")]] explicit
  operator bool() const&& {
    return allocation_ != nullptr;
  }

  /// The type of the elements.
  DType dtype() const { return layout().dtype; }
  /// The length of each axis. A single number has no axes.
  Dims shape() const { return layout().shape; }
  /// The step along each axis, in elements. It is negative if reversed, and 0 if broadcast.
  Dims strides() const { return layout().strides; }
  /// Where the first element lies in its buffer, in elements.
  std::int64_t offset() const { return layout().offset; }
  /// The number of elements.
  std::int64_t size() const;
  /// Whether the elements lie in C order with no gaps.
  bool is_contiguous() const;

  /// The same elements, in C order, with another shape. One entry may be -1. Throws InvalidArgument
  /// if the sizes differ, or if it would need a copy; Queue::eval makes one.
  Tensor reshape(const Dims& shape) const;
  /// Axis i of the result is `axes[i]`; with none, the order is reversed. Throws InvalidArgument
  /// unless each axis is named once.
  Tensor transpose(const Dims& axes = {}) const;
  /// Python's `start:stop:step` along one axis: `{}` leaves a bound open, and bounds are clamped.
  /// Throws InvalidArgument for an axis out of range, or a step of 0.
  Tensor slice(int axis, std::optional<std::int64_t> start, std::optional<std::int64_t> stop,
               std::int64_t step = 1) const;
  /// The elements at one index of an axis, which is dropped. Throws InvalidArgument if either is
  /// out of range.
  Tensor at(int axis, std::int64_t index) const;
  /// Repeats axes of length 1, and adds leading ones. A view that repeats elements cannot be
  /// written. Throws InvalidArgument if the shape does not broadcast.
  Tensor broadcast_to(const Dims& shape) const;
  /// Adds an axis of length 1, which is `axis` of the result. Throws InvalidArgument if that is out
  /// of range, or if there are eight axes already.
  Tensor expand_dims(int axis) const;
  /// Drops an axis of length 1. Throws InvalidArgument for any other.
  Tensor squeeze(int axis) const;
  /// The windows of `length` elements that start `step` apart: `axis` counts them, and a new last
  /// axis runs along each. Windows that share elements cannot be written. Throws InvalidArgument
  /// for an axis out of range, a length that does not fit it, a step under 1, or a ninth axis.
  Tensor sliding_window(int axis, std::int64_t length, std::int64_t step = 1) const;
  /// The same bytes as another type; rescales the last axis. For a type of another size, throws
  /// InvalidArgument unless there is a contiguous last axis, and its length, the offset and the
  /// strides come to whole elements. It also refuses adopted host memory that is not aligned for
  /// the type.
  Tensor view(DType dtype) const;

 private:
  friend detail::Internals;
  Tensor(std::shared_ptr<detail::Allocation> allocation, const detail::Layout& layout)
      : allocation_(std::move(allocation)), layout_(layout) {}
  const detail::Layout& layout() const {
    if (!allocation_) throw_unbound();
    return layout_;
  }
  [[noreturn]] static void throw_unbound();

  std::shared_ptr<detail::Allocation> allocation_;
  detail::Layout layout_;
};

}  // namespace gpucompute
