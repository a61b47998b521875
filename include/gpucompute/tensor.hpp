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
class GPUCOMPUTE_API Tensor {
 public:
  /// Refers to nothing; using it throws.
  Tensor() = default;
  Tensor(const Tensor& other) = default;
  Tensor(Tensor&& other) noexcept = default;
  /// Rebinds the handle. Queue::assign writes elements.
  Tensor& operator=(const Tensor& other) & = default;
  Tensor& operator=(Tensor&& other) & noexcept = default;
  /// Whether the handle refers to a tensor. It says nothing of the values.
  explicit operator bool() const& { return allocation_ != nullptr; }
  [[deprecated(
      "this asks whether there is a tensor, and of a result that is always true; for its value, "
      "write queue.item<bool>(tensor)")]] explicit
  operator bool() const&& {
    return allocation_ != nullptr;
  }

  DType dtype() const { return layout().dtype; }
  Dims shape() const { return layout().shape; }
  /// In elements, as is offset().
  Dims strides() const { return layout().strides; }
  std::int64_t offset() const { return layout().offset; }
  std::int64_t size() const;
  bool is_contiguous() const;

  /// One entry may be -1. Throws if it would need a copy.
  Tensor reshape(const Dims& shape) const;
  Tensor transpose(const Dims& axes = {}) const;
  Tensor slice(int axis, std::optional<std::int64_t> start, std::optional<std::int64_t> stop,
               std::int64_t step = 1) const;
  /// Drops the axis.
  Tensor at(int axis, std::int64_t index) const;
  Tensor broadcast_to(const Dims& shape) const;
  /// The same bytes as another type; rescales the last axis.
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
