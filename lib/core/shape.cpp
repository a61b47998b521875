#include "core/shape.hpp"

#include <span>

#include "core/dtypes.hpp"
#include "core/errors.hpp"

namespace gpucompute {

void Dims::throw_full() const {
  detail::fail("Dims: {} is full; at most {} axes are supported", *this, capacity);
}

void Dims::throw_out_of_range(int axis) const {
  detail::fail("Dims: there is no entry {} in {}", axis, *this);
}

std::string to_string(const Dims& dims) {
  return fmt::format("({}{})", fmt::join(dims, ", "), dims.size() == 1 ? "," : "");
}

namespace detail {

void check_shape(const Dims& shape, DType dtype, std::string_view operation) {
  // Twice the size must fit, so that rounding an allocation up cannot overflow either.
  std::int64_t bytes = 2 * item_bytes(dtype);
  for (const auto length : shape) {
    if (length < 0) fail("{}: the shape {} has a negative length", operation, shape);
    if (__builtin_mul_overflow(bytes, std::max<std::int64_t>(length, 1), &bytes)) {
      fail("{}: the size of {} values of shape {} overflows", operation, dtype, shape);
    }
  }
}

void check_rank(int rank, std::string_view operation) {
  if (rank > static_cast<int>(Dims::capacity))
    fail("{}: the result would have {} axes, and may have {}", operation, rank, Dims::capacity);
}

Dims without(const Dims& dims, int axis) { return replaced(dims, axis, axis + 1, {}); }

Dims sorted(const Dims& dims) {
  Dims rising = dims;
  if (!dims.empty()) std::ranges::sort(std::span(&rising[0], rising.size()));
  return rising;
}

Dims replaced(const Dims& dims, int first, int stop, const Dims& others) {
  return concatenate(concatenate(pick(dims, axis_range(0, first)), others),
                     pick(dims, axis_range(stop, rank_of(dims))));
}

int normalize_axis(std::int64_t axis, int rank, std::string_view operation) {
  if (axis < -rank || axis >= rank) {
    fail("{}: axis {} is out of range for a tensor of rank {}", operation, axis, rank);
  }
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

Dims normalize_axes(const Dims& axes, int rank, std::string_view operation) {
  Dims result;
  for (const auto given : axes) {
    const int axis = normalize_axis(given, rank, operation);
    if (has(result, axis)) fail("{}: the axes {} name axis {} twice", operation, axes, axis);
    result.push_back(axis);
  }
  return result;
}

Dims broadcast_shapes(const Dims& a, const Dims& b, std::string_view operation) {
  const bool a_is_longer = a.size() >= b.size();
  Dims result = a_is_longer ? a : b;
  const Dims& shorter = a_is_longer ? b : a;
  for (int axis = -rank_of(shorter); axis < 0; ++axis) {
    if (result[axis] == shorter[axis] || shorter[axis] == 1) continue;
    if (result[axis] != 1) {
      fail("{}: the shapes {} and {} do not broadcast; matching lengths must be equal or 1",
           operation, a, b);
    }
    result[axis] = shorter[axis];
  }
  if (result != a) check_shape(result, DType::u8, operation);
  return result;
}

Dims contiguous_strides(const Dims& shape) {
  Dims strides = shape;
  std::int64_t stride = 1;
  for (int axis = rank_of(shape) - 1; axis >= 0; --axis) {
    strides[axis] = stride;
    stride *= std::max<std::int64_t>(shape[axis], 1);
  }
  return strides;
}

}  // namespace detail
}  // namespace gpucompute
