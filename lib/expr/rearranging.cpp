// Padding, joining, repeating and shifting: indices that follow from the position alone.
#include "expr/reindex.hpp"
#include "expr/typing.hpp"

namespace gpucompute {
using namespace detail;
namespace {

/// Each element of a fused concatenation pays for a choice among all its parts.
constexpr std::size_t most_fused_parts = 4;

Dims widths_of(const Dims& given, int rank, std::string_view name) {
  if (given.size() > 1 && rank_of(given) != rank)
    fail("pad: `{}` is {}, and must have one entry, or one for each of the {} axes", name, given,
         rank);
  if (std::ranges::any_of(given,
                          [](std::int64_t width) { return width < 0 || width > INT64_MAX / 4; }))
    fail("pad: `{}` is {}, and no width may be negative or overflow; slice crops", name, given);
  return given.size() > 1 ? given : filled(rank, given.empty() ? 0 : given[0]);
}

/// Maps an index that may lie `width` outside the axis into it. Only a wide border needs to divide.
Expr folded(const Expr& index, std::int64_t length, std::int64_t width, PadMode mode) {
  if (mode == PadMode::edge || length == 1) return clip(index, 0, length - 1);
  if (mode == PadMode::wrap) {
    if (width > length) return mod(index, length);
    return where(index < 0, index + length, where(index < length, index, index - length));
  }
  const bool repeats_edge = mode == PadMode::symmetric;
  const auto period = repeats_edge ? 2 * length : 2 * length - 2;
  Expr ahead = repeats_edge ? maximum(index, ~index) : abs(index);
  if (width >= length) ahead = remainder_of(ahead, period);
  return minimum(ahead, (repeats_edge ? period - 1 : period) - ahead);
}

Expr pad_with_constant(const Expr& x, const Dims& shape, const Dims& before,
                       std::complex<double> value) {
  if (!fits(Scalar(value), x.dtype()))
    fail("pad: the value {} is not one that {} holds",
         describe(value.imag() == 0 ? Scalar(value.real()) : Scalar(value)), x.dtype());
  const Expr border = typed_scalar(convert(Scalar(value), x.dtype()));
  if (product(x.shape()) == 0) return border.broadcast_to(shape);
  std::optional<Expr> is_inside;
  for (int axis = 0; axis < rank_of(shape); ++axis) {
    if (shape[axis] == x.shape()[axis]) continue;
    const Expr fits_axis = lies_within(coordinate(shape, axis, -before[axis]), x.shape()[axis]);
    is_inside = is_inside ? *is_inside & fits_axis : fits_axis;
  }
  return is_inside ? where(*is_inside, embed(x, shape, before, *is_inside), border) : x;
}

/// Promotion is not associative, and NumPy starts from the highest kind.
DType dtype_of_all(const std::vector<Expr>& parts) {
  DType dtype =
      std::ranges::max(parts, {}, [](const Expr& part) { return kind_of(part.dtype()); }).dtype();
  for (const auto& part : parts) dtype = promote(dtype, part.dtype());
  return dtype;
}

Expr choose_part(const std::vector<Expr>& parts, const Dims& shape, int axis) {
  const Expr index = coordinate(shape, axis);
  std::optional<Expr> earlier;  // The choice among the parts so far.
  std::optional<Expr> has_started;
  std::int64_t start = 0;
  for (const auto& part : parts) {
    const auto stop = start + part.shape()[axis];
    const Expr has_stopped = index >= stop;
    const Expr mask = !has_started          ? ~has_stopped
                      : stop == shape[axis] ? *has_started
                                            : *has_started & ~has_stopped;
    const Expr placed = embed(part, shape, with(filled(rank_of(shape), 0), axis, start), mask);
    earlier = earlier ? where(*has_started, placed, *earlier) : placed;
    has_started = has_stopped;
    start = stop;
  }
  return *earlier;
}

Expr shift_by_half(const Expr& x, const Dims& axes, int direction, std::string_view operation) {
  const int rank = rank_of(x.shape());
  const Dims chosen = axes.empty() ? axis_range(0, rank) : normalize_axes(axes, rank, operation);
  Dims shifts;
  for (const auto length : pick(x.shape(), chosen)) shifts.push_back(direction * (length / 2));
  return chosen.empty() ? x : roll(x, shifts, chosen);
}

}  // namespace

Expr pad(const Expr& x, const PadOptions& options) {
  if (options.mode < PadMode::constant || options.mode > PadMode::wrap)
    fail("pad: {} is not a PadMode", static_cast<int>(options.mode));
  const int rank = rank_of(x.shape());
  const Dims before = widths_of(options.before, rank, "before");
  const Dims after = widths_of(options.after, rank, "after");
  Dims shape = x.shape();
  for (int axis = 0; axis < rank; ++axis) shape[axis] += before[axis] + after[axis];
  check_shape(shape, x.dtype(), "pad");
  if (options.mode == PadMode::constant) return pad_with_constant(x, shape, before, options.value);

  if (options.value != 0.0) fail("pad: `value` is set, and only the mode constant takes one");

  AxisIndices indices;
  for (int axis = 0; axis < rank; ++axis) {
    const auto length = x.shape()[axis];
    if (shape[axis] == length) continue;
    if (length == 0)
      fail("pad: axis {} of {} is empty, so only a constant can pad it", axis, x.shape());
    indices.emplace(axis, folded(coordinate(shape, axis, -before[axis]), length,
                                 std::max(before[axis], after[axis]), options.mode));
  }
  return look_up(x, shape, indices);
}

Expr concatenate(const std::vector<Expr>& parts, int axis) {
  if (parts.empty()) fail("concatenate: there are no parts");
  const Dims first = parts[0].shape();
  axis = normalize_axis(axis, rank_of(first), "concatenate");
  const DType dtype = dtype_of_all(parts);
  Dims shape = with(first, axis, 0);
  std::vector<Expr> filled_parts;
  for (const auto& part : parts) {
    if (part.shape().size() != first.size() || without(part.shape(), axis) != without(first, axis))
      fail("concatenate: the shapes {} and {} may differ only along axis {}", first, part.shape(),
           axis);
    shape[axis] += part.shape()[axis];
    check_shape(shape, dtype, "concatenate");
    if (product(part.shape()) != 0) filled_parts.push_back(cast(part, dtype));
  }
  if (filled_parts.empty()) return full(shape, 0, dtype);
  if (filled_parts.size() == 1) return filled_parts[0];
  if (filled_parts.size() <= most_fused_parts) return choose_part(filled_parts, shape, axis);
  return computed(Operation::concatenate, dtype, shape, filled_parts, Dims{axis});
}

Expr stack(const std::vector<Expr>& parts, int axis) {
  if (parts.empty()) fail("stack: there are no parts");
  check_rank(rank_of(parts[0].shape()) + 1, "stack");
  axis = normalize_axis(axis, rank_of(parts[0].shape()) + 1, "stack");
  std::vector<Expr> layers;
  for (const auto& part : parts) {
    if (part.shape() != parts[0].shape())
      fail("stack: the shapes {} and {} must be equal", parts[0].shape(), part.shape());
    layers.push_back(part.expand_dims(axis));
  }
  return concatenate(layers, axis);
}

Expr flip(const Expr& x, const Dims& axes) {
  const int rank = rank_of(x.shape());
  const Dims chosen = axes.empty() ? axis_range(0, rank) : normalize_axes(axes, rank, "flip");
  return view_of(x, [&](Layout layout) {
    for (const auto axis : chosen) layout = slice(layout, static_cast<int>(axis), {}, {}, -1);
    return layout;
  });
}

Expr tile(const Expr& x, const Dims& repeats) {
  const int rank = std::max(rank_of(x.shape()), rank_of(repeats));
  const Dims lengths = concatenate(filled(rank - rank_of(x.shape()), 1), x.shape());
  Dims shape = concatenate(filled(rank - rank_of(repeats), 1), repeats);
  AxisIndices indices;
  for (int axis = 0; axis < rank; ++axis) {
    if (shape[axis] < 0 || __builtin_mul_overflow(shape[axis], lengths[axis], &shape[axis]))
      fail("tile: the repeats {} of {} are negative or overflow", repeats, x.shape());
    if (shape[axis] > lengths[axis] && lengths[axis] != 1)
      indices.emplace(axis, remainder_of(coordinate(shape, axis), lengths[axis]));
  }
  check_shape(shape, x.dtype(), "tile");
  if (product(shape) == 0) return full(shape, 0, x.dtype());
  return look_up(x.reshape(lengths), shape, indices);
}

Expr repeat(const Expr& x, std::int64_t count, int axis) {
  Dims shape = x.shape();
  axis = normalize_axis(axis, rank_of(shape), "repeat");
  if (count < 0 || __builtin_mul_overflow(shape[axis], count, &shape[axis]))
    fail("repeat: the count {} for {} is negative or overflows", count, x.shape());
  check_shape(shape, x.dtype(), "repeat");
  if (product(shape) == 0) return full(shape, 0, x.dtype());
  return look_up(x, shape, {{axis, quotient_of(coordinate(shape, axis), count)}});
}

Expr diff(const Expr& x, std::int64_t n, int axis) {
  axis = normalize_axis(axis, rank_of(x.shape()), "diff");
  if (n < 0) fail("diff: the order is {}, and must not be negative", n);
  Expr result = x;
  for (; n > 0 && result.shape()[axis] > 0; --n) {
    const Expr values = small_enough_to_copy(result);
    const Expr later = values.slice(axis, 1, {}), earlier = values.slice(axis, 0, -1);
    result = x.dtype() == DType::boolean ? later != earlier : later - earlier;
  }
  return result;
}

Expr roll(const Expr& x, const Dims& shifts, const Dims& axes) {
  if (shifts.empty() || (shifts.size() != axes.size() && shifts.size() != 1 && axes.size() > 1)) {
    fail("roll: the shifts {} and the axes {} must pair up, or one of them have a single entry",
         shifts, axes);
  }
  const Dims shape = x.shape();
  if (axes.empty()) return roll(x.reshape({product(shape)}), shifts, {0}).reshape(shape);

  std::map<int, std::int64_t> totals;
  for (int pair = 0; pair < std::max(rank_of(shifts), rank_of(axes)); ++pair) {
    const int axis = normalize_axis(axes[axes.size() == 1 ? 0 : pair], rank_of(shape), "roll");
    const auto length = std::max<std::int64_t>(shape[axis], 1);
    totals[axis] =
        (totals[axis] + shifts[shifts.size() == 1 ? 0 : pair] % length + length) % length;
  }
  AxisIndices indices;
  for (const auto& [axis, shift] : totals) {
    const Expr index = coordinate(shape, axis);
    indices.emplace(axis, where(index < shift, index + (shape[axis] - shift), index - shift));
  }
  return look_up(x, shape, indices);
}

Expr fftshift(const Expr& x, const Dims& axes) { return shift_by_half(x, axes, 1, "fftshift"); }
Expr ifftshift(const Expr& x, const Dims& axes) { return shift_by_half(x, axes, -1, "ifftshift"); }

Expr roll(const Tensor& x, const Dims& shifts, const Dims& axes) {
  return roll(Expr(x), shifts, axes);
}
Expr fftshift(const Tensor& x, const Dims& axes) { return fftshift(Expr(x), axes); }
Expr ifftshift(const Tensor& x, const Dims& axes) { return ifftshift(Expr(x), axes); }

}  // namespace gpucompute
