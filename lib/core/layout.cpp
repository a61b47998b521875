#include "core/layout.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "core/dtypes.hpp"
#include "core/errors.hpp"

namespace gpucompute::detail {

Layout contiguous_layout(const Dims& shape, DType dtype) {
  return {dtype, shape, contiguous_strides(shape), 0};
}

bool is_contiguous(const Layout& layout) {
  std::int64_t expected = 1;
  for (int axis = rank_of(layout.shape) - 1; axis >= 0; --axis) {
    if (layout.shape[axis] != 1 && layout.strides[axis] != expected) {
      return product(layout.shape) == 0;
    }
    expected *= layout.shape[axis];
  }
  return true;
}

bool same_elements(const Layout& a, const Layout& b) {
  if (a.offset != b.offset || a.shape != b.shape || size_of(a.dtype) != size_of(b.dtype)) {
    return false;
  }
  for (int axis = 0; axis < rank_of(a.shape); ++axis) {
    if (a.shape[axis] != 1 && a.strides[axis] != b.strides[axis]) return false;
  }
  return true;
}

Dims memory_order(const Layout& layout) {
  Dims order = axis_range(0, rank_of(layout.shape));
  const auto reach = [&](int at) { return std::abs(layout.strides[static_cast<int>(order[at])]); };
  for (int slow = 0; slow < rank_of(order); ++slow) {
    for (int fast = slow + 1; fast < rank_of(order); ++fast) {
      if (layout.shape[slow] != 1 && layout.shape[fast] != 1 && reach(fast) > reach(slow)) {
        std::swap(order[slow], order[fast]);
      }
    }
  }
  return order;
}

std::optional<Layout> try_reshape(const Layout& layout, const Dims& shape) {
  Layout result{layout.dtype, shape, contiguous_strides(shape), layout.offset};
  if (is_contiguous(layout)) return result;
  // From the last axis up, carve new axes out of runs of old axes that are evenly spaced.
  int old_axis = rank_of(layout.shape);
  std::int64_t run_length = 1;
  std::int64_t run_stride = 1;
  for (int axis = rank_of(shape) - 1; axis >= 0; --axis) {
    while (run_length % shape[axis] != 0) {
      if (layout.shape[--old_axis] == 1) continue;
      if (run_length == 1) run_stride = layout.strides[old_axis];
      if (layout.strides[old_axis] != run_stride * run_length) return std::nullopt;
      run_length *= layout.shape[old_axis];
    }
    result.strides[axis] = run_stride;
    run_stride *= shape[axis];
    run_length /= shape[axis];
  }
  return result;
}

Layout reshape(const Layout& layout, Dims shape) {
  const Dims asked = shape;
  const auto size = product(layout.shape);
  const auto unknown = static_cast<int>(std::ranges::find(asked, -1) - asked.begin());
  const bool infers = unknown < rank_of(shape);
  if (infers) shape[unknown] = 1;
  if (has(shape, -1)) fail("reshape: {} has more than one -1", asked);
  check_shape(shape, layout.dtype, "reshape");
  const auto known = product(shape);
  if (infers && known != 0) shape[unknown] = size / known;
  if (product(shape) != size || (infers && known == 0)) {
    fail("reshape: {} holds {} elements, which do not fit {}", layout.shape, size, asked);
  }
  const auto result = try_reshape(layout, shape);
  if (!result) {
    fail("reshape: {} with strides {} needs a copy to become {}; pass it to Queue::eval first",
         layout.shape, layout.strides, shape);
  }
  return *result;
}

Layout transpose(const Layout& layout, const Dims& axes) {
  const int rank = rank_of(layout.shape);
  Dims order = normalize_axes(axes, rank, "transpose");
  for (int axis = rank - 1; axes.empty() && axis >= 0; --axis) order.push_back(axis);
  if (rank_of(order) != rank) fail("transpose: {} must name all {} axes", axes, rank);
  return {layout.dtype, pick(layout.shape, order), pick(layout.strides, order), layout.offset};
}

Layout slice(Layout layout, int axis, std::optional<std::int64_t> start,
             std::optional<std::int64_t> stop, std::int64_t step) {
  axis = normalize_axis(axis, rank_of(layout.shape), "slice");
  if (step == 0) fail("slice: the step must not be 0");
  const auto length = layout.shape[axis];
  step = std::clamp(step, -length - 1, length + 1);
  const std::int64_t low = step > 0 ? 0 : -1;
  const auto high = length + low;
  const auto bound = [&](std::optional<std::int64_t> given, std::int64_t otherwise) {
    return given ? std::clamp(*given < 0 ? *given + length : *given, low, high) : otherwise;
  };
  const auto first = bound(start, step > 0 ? low : high);
  const auto last = bound(stop, step > 0 ? high : low);
  const auto distance = std::max<std::int64_t>(step > 0 ? last - first : first - last, 0);
  layout.shape[axis] = divide_up(distance, std::abs(step));
  if (distance > 0) layout.offset += first * layout.strides[axis];
  if (layout.shape[axis] > 1) layout.strides[axis] *= step;
  return layout;
}

Layout at(const Layout& layout, int axis, std::int64_t index) {
  axis = normalize_axis(axis, rank_of(layout.shape), "at");
  const auto length = layout.shape[axis];
  if (index < -length || index >= length) {
    fail("at: index {} is out of range for axis {} of {}", index, axis, layout.shape);
  }
  return {layout.dtype, without(layout.shape, axis), without(layout.strides, axis),
          layout.offset + (index < 0 ? index + length : index) * layout.strides[axis]};
}

Layout expand_dims(const Layout& layout, int axis) {
  const int rank = rank_of(layout.shape);
  check_rank(rank + 1, "expand_dims");
  axis = normalize_axis(axis, rank + 1, "expand_dims");
  const auto stride = axis < rank ? layout.strides[axis] * layout.shape[axis] : 1;
  return {layout.dtype, replaced(layout.shape, axis, axis, {1}),
          replaced(layout.strides, axis, axis, {stride}), layout.offset};
}

Layout squeeze(const Layout& layout, int axis) {
  axis = normalize_axis(axis, rank_of(layout.shape), "squeeze");
  if (layout.shape[axis] != 1)
    fail("squeeze: axis {} of {} must have the length 1", axis, layout.shape);
  return at(layout, axis, 0);
}

Layout sliding_window(Layout layout, int axis, std::int64_t length, std::int64_t step) {
  check_rank(rank_of(layout.shape) + 1, "sliding_window");
  axis = normalize_axis(axis, rank_of(layout.shape), "sliding_window");
  if (length < 0 || length > layout.shape[axis]) {
    fail("sliding_window: a window of length {} does not fit axis {} of {}", length, axis,
         layout.shape);
  }
  if (step < 1) fail("sliding_window: the step is {}, and must be at least 1", step);
  layout.shape[axis] -= length - 1;
  layout.shape.push_back(length);
  layout.strides.push_back(layout.strides[axis]);
  layout = slice(layout, axis, {}, {}, step);
  check_shape(layout.shape, layout.dtype, "sliding_window");
  return layout;
}

Layout broadcast_to(const Layout& layout, const Dims& shape, std::string_view operation) {
  if (layout.shape == shape) return layout;
  check_shape(shape, layout.dtype, operation);
  Layout result{layout.dtype, shape, filled(rank_of(shape), 0), layout.offset};
  for (int axis = -rank_of(layout.shape); axis < 0; ++axis) {
    if (-axis > rank_of(shape) || (layout.shape[axis] != shape[axis] && layout.shape[axis] != 1)) {
      fail("{}: the shape {} does not broadcast to {}", operation, layout.shape, shape);
    }
    if (layout.shape[axis] == shape[axis]) result.strides[axis] = layout.strides[axis];
  }
  return result;
}

Layout reinterpret(Layout layout, DType dtype) {
  const DType from = std::exchange(layout.dtype, dtype);
  if (size_of(from) == size_of(dtype)) return layout;
  if (layout.shape.empty() ||
      (layout.strides[-1] != 1 && layout.shape[-1] != 1 && product(layout.shape) != 0)) {
    fail("view: {} as {} needs a contiguous last axis, but the shape is {} with strides {}", from,
         dtype, layout.shape, layout.strides);
  }
  const auto rescale = [&](std::int64_t count, std::string_view what) {
    if (count * item_bytes(from) % item_bytes(dtype) != 0) {
      fail("view: {} of {} {} elements is not a whole number of {}", what, count, from, dtype);
    }
    return count * item_bytes(from) / item_bytes(dtype);
  };
  layout.shape[-1] = rescale(layout.shape[-1], "a last axis");
  layout.offset = rescale(layout.offset, "an offset");
  layout.strides[-1] = 1;
  for (int axis = rank_of(layout.shape) - 2; axis >= 0; --axis) {
    layout.strides[axis] = layout.shape[axis] <= 1 || layout.shape[-1] == 0
                               ? layout.strides[axis + 1] * layout.shape[axis + 1]
                               : rescale(layout.strides[axis], "a stride");
  }
  return layout;
}

}  // namespace gpucompute::detail
