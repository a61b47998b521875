// Expressions whose values depend on where an element is.
#include <cmath>

#include "expr/typing.hpp"

namespace gpucompute {
using namespace detail;
namespace {

void require_inexact(DType dtype, std::string_view operation) {
  if (!is_inexact(dtype)) fail("{}: gives floating or complex values, not {}", operation, dtype);
}

Expr frequencies(const Expr& cycles, std::int64_t n, double spacing, DType dtype,
                 std::string_view operation) {
  require_inexact(dtype, operation);
  if (n < 1) fail("{}: n is {}, and must be at least 1", operation, n);
  if (spacing == 0 || !std::isfinite(spacing))
    fail("{}: the spacing is {}, and must be finite and not 0", operation, spacing);
  const DType working = promote(real_of(dtype), DType::f32);
  return cast(cast(cycles, working) * (1 / (static_cast<double>(n) * spacing)), dtype);
}

Expr shift_by_half(const Tensor& x, const Dims& axes, int direction, std::string_view operation) {
  const int rank = rank_of(x.shape());
  const Dims chosen = axes.empty() ? axis_range(0, rank) : normalize_axes(axes, rank, operation);
  Dims shifts;
  for (const auto length : pick(x.shape(), chosen)) shifts.push_back(direction * (length / 2));
  return chosen.empty() ? Expr(x) : roll(x, shifts, chosen);
}

Expr draw(Operation distribution, const Dims& shape, DType dtype, std::uint64_t seed) {
  const auto operation = fmt::format("random_{}", name_of(distribution));
  require_inexact(dtype, operation);
  check_shape(shape, dtype, operation);
  const Expr index = position(shape, contiguous_strides(shape));
  const auto at = [&](const Expr& counter) {
    return make_node(distribution, promote(real_of(dtype), DType::f32),
                     {counter, typed_scalar(Scalar(seed))});
  };
  if (is_complex(dtype)) return make_complex(at(index + index), at(index + index + 1));
  // Rounding to f16 could reach 1.
  if (dtype == DType::f16 && distribution == Operation::uniform)
    return cast(floor(at(index) * 2048) / 2048, dtype);
  return cast(at(index), dtype);
}

}  // namespace

Expr arange(std::int64_t n, DType dtype) {
  check_shape({std::max<std::int64_t>(n, 0)}, DType::u8, "arange");
  return cast(coordinate(std::max<std::int64_t>(n, 0), 0, 1), dtype);
}

Expr fftfreq(std::int64_t n, double spacing, DType dtype) {
  const Expr index = arange(n);
  return frequencies(where(index < n - n / 2, index, index - n), n, spacing, dtype, "fftfreq");
}

Expr rfftfreq(std::int64_t n, double spacing, DType dtype) {
  return frequencies(arange(n / 2 + 1), n, spacing, dtype, "rfftfreq");
}

Expr fftshift(const Tensor& x, const Dims& axes) { return shift_by_half(x, axes, 1, "fftshift"); }
Expr ifftshift(const Tensor& x, const Dims& axes) {
  return shift_by_half(x, axes, -1, "ifftshift");
}

Expr roll(const Tensor& x, const Dims& shifts, const Dims& axes) {
  const auto& layout = layout_of(x);
  const int rank = rank_of(layout.shape);
  if (shifts.empty() || (shifts.size() != axes.size() && shifts.size() != 1 && axes.size() > 1)) {
    fail("roll: the shifts {} and the axes {} must pair up, or one of them have a single entry",
         shifts, axes);
  }
  const auto wrap = [](std::int64_t shift, std::int64_t length) {
    return length == 0 ? 0 : (shift % length + length) % length;
  };
  std::optional<Expr> distance;
  const auto add = [&](const Expr& term) { distance = distance ? *distance + term : term; };

  if (axes.empty()) {
    // As if the tensor were flat: find the source's index in C order, then its coordinates.
    const auto size = std::max<std::int64_t>(x.size(), 1);
    std::int64_t shift = 0;
    for (const auto each : shifts) shift += wrap(each, size);
    const auto flat_strides = contiguous_strides(layout.shape);
    const Expr source = mod(position(layout.shape, flat_strides) - shift, size);
    add(-position(layout.shape, layout.strides));
    for (int axis = 0; axis < rank; ++axis) {
      add(mod(floor_divide(source, flat_strides[axis]), layout.shape[axis]) * layout.strides[axis]);
    }
  }
  for (int axis = 0; axis < rank; ++axis) {
    const auto length = layout.shape[axis];
    std::optional<std::int64_t> shift;
    for (int pair = 0; !axes.empty() && pair < std::max(rank_of(shifts), rank_of(axes)); ++pair) {
      if (normalize_axis(axes[axes.size() == 1 ? 0 : pair], rank, "roll") != axis) continue;
      shift = wrap(shift.value_or(0) + wrap(shifts[shifts.size() == 1 ? 0 : pair], length), length);
    }
    if (!shift) continue;
    const auto stride = layout.strides[axis];
    add(where(coordinate(length, axis, rank) < *shift, (length - *shift) * stride,
              -*shift * stride));
  }
  if (!distance) fail("roll: a tensor of rank 0 has no axes {}", axes);
  return Internals::expr(std::make_shared<Node>(Operation::gather, layout.dtype, layout.shape,
                                                std::vector{Internals::node(*distance)}, x));
}

Expr random_uniform(const Dims& shape, DType dtype, std::uint64_t seed) {
  return draw(Operation::uniform, shape, dtype, seed);
}
Expr random_normal(const Dims& shape, DType dtype, std::uint64_t seed) {
  return draw(Operation::normal, shape, dtype, seed);
}

}  // namespace gpucompute
