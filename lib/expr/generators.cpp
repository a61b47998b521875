// Expressions whose values depend on where an element is.
#include <cmath>
#include <numbers>

#include "expr/typing.hpp"

namespace gpucompute {
using namespace detail;
namespace {

void require_inexact(DType dtype, std::string_view operation) {
  if (!is_inexact(dtype)) fail("{}: gives floating or complex values, not {}", operation, dtype);
}

/// What to compute evenly spaced values of `dtype` in.
DType working_type(DType dtype) {
  return is_inexact(dtype) ? promote(real_of(dtype), DType::f32) : DType::f64;
}

Expr frequencies(const Expr& cycles, std::int64_t n, double spacing, DType dtype,
                 std::string_view operation) {
  require_inexact(dtype, operation);
  if (n < 1) fail("{}: n is {}, and must be at least 1", operation, n);
  if (spacing == 0 || !std::isfinite(spacing))
    fail("{}: the spacing is {}, and must be finite and not 0", operation, spacing);
  return cast(cast(cycles, working_type(dtype)) * (1 / (static_cast<double>(n) * spacing)), dtype);
}

Expr draw(Operation distribution, const Dims& shape, DType dtype, std::uint64_t seed) {
  const auto operation = fmt::format("random_{}", name_of(distribution));
  require_inexact(dtype, operation);
  check_shape(shape, dtype, operation);
  const Expr index = position(shape, contiguous_strides(shape));
  const auto at = [&](const Expr& counter) {
    return make_node(distribution, working_type(dtype), {counter, typed_scalar(Scalar(seed))});
  };
  if (is_complex(dtype)) return make_complex(at(index + index), at(index + index + 1));
  // Rounding to f16 could reach 1.
  if (dtype == DType::f16 && distribution == Operation::uniform)
    return cast(floor(at(index) * 2048) / 2048, dtype);
  return cast(at(index), dtype);
}

/// Of the cosines that the window is the sum of.
std::vector<double> weights_of(Window kind) {
  switch (kind) {
    case Window::hann: return {0.5, 0.5};
    case Window::hamming: return {0.54, 0.46};
    case Window::blackman: return {0.42, 0.5, 0.08};
    case Window::blackman_harris: return {0.35875, 0.48829, 0.14128, 0.01168};
    case Window::flat_top: return {0.21557895, 0.41663158, 0.277263158, 0.083578947, 0.006947368};
  }
  fail("window: {} is not a Window", static_cast<int>(kind));
}

}  // namespace

Expr detail::stepped(const Scalar& start, const Scalar& stop, const Scalar& step,
                     std::optional<DType> dtype) {
  const bool is_whole = is_integer(start.dtype) && is_integer(stop.dtype) && is_integer(step.dtype);
  const DType result = dtype.value_or(is_whole ? DType::i64 : DType::f64);
  const auto first = value_of(start).real();
  const auto gap = value_of(step).real();
  const auto span = value_of(stop).real() - first;
  // NumPy divides in f64, and its rounding decides whether a last value is there.
  const auto count =
      std::ceil(is_whole ? span / gap : static_cast<double>(span) / static_cast<double>(gap));
  if (!std::isfinite(count) || !std::isfinite(gap) || count > 0x1p62) {
    fail("arange: the steps of {} from {} to {} cannot be counted", describe(step), describe(start),
         describe(stop));
  }
  const Expr index = arange(static_cast<std::int64_t>(std::max(count, 0.0L)));
  if (is_whole) {
    const auto wrapped = [](const Scalar& number) {
      return fits(number, DType::i64) ? typed_scalar(convert(number, DType::i64))
                                      : cast(typed_scalar(number), DType::i64);
    };
    const Expr values = index * wrapped(step) + wrapped(start);
    const bool is_huge = !fits(start, DType::i64) || !fits(stop, DType::i64);
    return cast(is_huge ? cast(values, DType::u64) : values, result);
  }
  return cast(
      cast(index, working_type(result)) * static_cast<double>(gap) + static_cast<double>(first),
      result);
}

Expr linspace(double start, double stop, std::int64_t n, DType dtype) {
  check_shape({n}, dtype, "linspace");
  const Expr index = arange(n);
  const double step = n > 1 ? (stop - start) / static_cast<double>(n - 1) : 0;
  // NumPy computes in f64. With fewer digits, steps must count from the value nearest to zero.
  const double nearest = std::round(
      std::clamp(-start / step, 0.0, static_cast<double>(std::max<std::int64_t>(n - 1, 0))));
  const double anchor = working_type(dtype) == DType::f32 && std::isfinite(nearest) ? nearest : 0;
  const Expr steps = cast(index - static_cast<std::int64_t>(anchor), working_type(dtype));
  const Expr values = where(index == std::max<std::int64_t>(n - 1, 1), stop,
                            where(index == 0, start, steps * step + (anchor * step + start)));
  return cast(is_integer(dtype) ? floor(values) : values, dtype);
}

Expr window(Window kind, std::int64_t n, DType dtype, bool periodic) {
  require_inexact(dtype, "window");
  check_shape({n}, dtype, "window");
  const auto weights = weights_of(kind);
  if (n <= 1) return full({n}, 1, dtype);
  // Angles count from the middle, so that both halves get the same values.
  const auto period = periodic ? n : n - 1;
  const Expr angle = cast(abs(2 * arange(n) - period), working_type(dtype)) *
                     (std::numbers::pi / static_cast<double>(period));
  Expr total = weights[0] + weights[1] * cos(angle);
  for (std::size_t order = 2; order < weights.size(); ++order)
    total = total + weights[order] * cos(angle * order);
  return cast(total, dtype);
}

Expr full(const Dims& shape, const Expr& value, DType dtype) {
  check_shape(shape, dtype, "full");
  broadcast_to(contiguous_layout(value.shape(), dtype), shape, "full");
  return cast(as_type(value, dtype, "full"), dtype).broadcast_to(shape);
}

Expr arange(std::int64_t n, DType dtype) {
  check_shape({std::max<std::int64_t>(n, 0)}, DType::u8, "arange");
  return cast(position({std::max<std::int64_t>(n, 0)}, {1}), dtype);
}

Expr fftfreq(std::int64_t n, double spacing, DType dtype) {
  const Expr index = arange(n);
  return frequencies(where(index < n - n / 2, index, index - n), n, spacing, dtype, "fftfreq");
}

Expr rfftfreq(std::int64_t n, double spacing, DType dtype) {
  return frequencies(arange(n / 2 + 1), n, spacing, dtype, "rfftfreq");
}

Expr random_uniform(const Dims& shape, DType dtype, std::uint64_t seed) {
  return draw(Operation::uniform, shape, dtype, seed);
}
Expr random_normal(const Dims& shape, DType dtype, std::uint64_t seed) {
  return draw(Operation::normal, shape, dtype, seed);
}

}  // namespace gpucompute
