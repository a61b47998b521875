/// @file
/// Elementwise formulas.
///
/// Operands broadcast and promote as in NumPy 2, and integers wrap. Every function here throws
/// InvalidArgument for shapes that do not broadcast, for a Tensor that refers to nothing, and for
/// an integer scalar that is out of range for the integer tensor that it meets (comparisons take
/// any). Functions with a floating result compute booleans and 8-bit integers in f16, 16-bit
/// integers in f32, and wider ones in f64.
#pragma once

#include <cstdint>
#include <gpucompute/tensor.hpp>
#include <memory>
#include <string_view>
#include <vector>

namespace gpucompute {
namespace detail {
struct Node;
}

/// A formula. Building one runs nothing; a Queue runs it, and reads the tensors as they are then.
/// Elementwise work, views and indexing make a single kernel.
/// Scalars take the tensor's precision and travel as arguments, so new values never recompile.
/// One departure from NumPy: an integer tensor with a `float` scalar gives f32, not f64.
class GPUCOMPUTE_API Expr {
 public:
  /// The tensor's elements. Throws InvalidArgument if it refers to nothing.
  Expr(const Tensor& tensor);
  /// A number, with no axes. A gpucompute::half converts only explicitly.
  template <Element T>
  explicit(std::same_as<T, half>) Expr(T scalar) : Expr(detail::Scalar(scalar)) {}
  /// Shares the formula. No move: an Expr always holds one.
  Expr(const Expr& other) = default;
  /// Rebinds the handle. Queue::assign writes elements.
  Expr& operator=(const Expr& other) = default;

  /// The type of the result.
  DType dtype() const;
  /// The shape of the result, after broadcasting.
  Dims shape() const;

  /// As Tensor::reshape, but it never needs a copy. All these views stay part of the formula.
  Expr reshape(const Dims& shape) const;
  /// As Tensor::transpose.
  Expr transpose(const Dims& axes = {}) const;
  /// As Tensor::slice.
  Expr slice(int axis, std::optional<std::int64_t> start, std::optional<std::int64_t> stop,
             std::int64_t step = 1) const;
  /// As Tensor::at.
  Expr at(int axis, std::int64_t index) const;
  /// As Tensor::broadcast_to.
  Expr broadcast_to(const Dims& shape) const;
  /// As Tensor::expand_dims.
  Expr expand_dims(int axis) const;
  /// As Tensor::squeeze.
  Expr squeeze(int axis) const;
  /// As Tensor::sliding_window.
  Expr sliding_window(int axis, std::int64_t length, std::int64_t step = 1) const;

 private:
  friend detail::Internals;
  explicit Expr(const detail::Scalar& scalar);
  explicit Expr(std::shared_ptr<const detail::Node> node) : node_(std::move(node)) {}

  std::shared_ptr<const detail::Node> node_;
};

#pragma GCC visibility push(default)

/// The negative. Throws InvalidArgument for booleans.
Expr operator-(const Expr& a);
/// The value itself. Throws InvalidArgument for booleans.
Expr operator+(const Expr& a);
/// Bitwise not, and logical not of booleans. Throws InvalidArgument for floating or complex values.
Expr operator~(const Expr& a);
/// The sum; of two booleans, their or.
Expr operator+(const Expr& a, const Expr& b);
/// The difference. Throws InvalidArgument for two booleans.
Expr operator-(const Expr& a, const Expr& b);
/// The product, element by element. Queue::gemm multiplies matrices.
Expr operator*(const Expr& a, const Expr& b);
/// True division: integers and booleans give f64.
Expr operator/(const Expr& a, const Expr& b);
/// The same as mod(): unlike C's, it takes the sign of `b`.
Expr operator%(const Expr& a, const Expr& b);
/// Whether `a` is less than `b`. In all comparisons, integers compare exactly whatever their types,
/// and complex values by real part and then by imaginary part.
Expr operator<(const Expr& a, const Expr& b);
/// Whether `a` is at most `b`.
Expr operator<=(const Expr& a, const Expr& b);
/// Whether `a` is greater than `b`.
Expr operator>(const Expr& a, const Expr& b);
/// Whether `a` is at least `b`.
Expr operator>=(const Expr& a, const Expr& b);
/// Whether the elements are equal. NaN equals nothing.
Expr operator==(const Expr& a, const Expr& b);
/// Whether the elements differ. NaN differs from everything.
Expr operator!=(const Expr& a, const Expr& b);
/// Bitwise and, and logical and of booleans. Throws InvalidArgument unless the operands promote to
/// an integer or boolean type, which u64 with a signed tensor does not.
Expr operator&(const Expr& a, const Expr& b);
/// Bitwise or, and logical or of booleans. Throws as `&` does.
Expr operator|(const Expr& a, const Expr& b);
/// Bitwise exclusive or. Throws as `&` does.
Expr operator^(const Expr& a, const Expr& b);
/// Shifts left. A count that is negative, or at least the width, gives 0. Throws as `&` does.
Expr operator<<(const Expr& a, const Expr& b);
/// Shifts right, keeping the sign. A count that is negative, or at least the width, shifts all bits
/// out. Throws as `&` does.
Expr operator>>(const Expr& a, const Expr& b);

/// Whether the value is zero.
Expr logical_not(const Expr& a);
/// Whether neither is zero.
Expr logical_and(const Expr& a, const Expr& b);
/// Whether either is not zero.
Expr logical_or(const Expr& a, const Expr& b);
/// Whether just one is not zero.
Expr logical_xor(const Expr& a, const Expr& b);
/// logical_not() of a formula. Of a Tensor, `!` asks whether the handle is unset.
template <std::same_as<Expr> E>
Expr operator!(const E& a) {
  return logical_not(a);
}

/// The square root. NaN for a negative real value.
Expr sqrt(const Expr& a);
/// e to the power `a`.
Expr exp(const Expr& a);
/// The natural logarithm. NaN for a negative real value.
Expr log(const Expr& a);
/// `exp(a) - 1`, accurate near 0.
Expr expm1(const Expr& a);
/// `log(1 + a)`, accurate near 0.
Expr log1p(const Expr& a);
/// The logarithm to the base 2.
Expr log2(const Expr& a);
/// The logarithm to the base 10.
Expr log10(const Expr& a);
/// The sine of radians.
Expr sin(const Expr& a);
/// The cosine of radians.
Expr cos(const Expr& a);
/// The tangent of radians.
Expr tan(const Expr& a);
/// The hyperbolic tangent.
Expr tanh(const Expr& a);
/// The hyperbolic sine.
Expr sinh(const Expr& a);
/// The hyperbolic cosine.
Expr cosh(const Expr& a);
/// The inverse of sin(). NaN for a real value outside -1 to 1.
Expr asin(const Expr& a);
/// The inverse of cos(). NaN for a real value outside -1 to 1.
Expr acos(const Expr& a);
/// The inverse of tan().
Expr atan(const Expr& a);
/// The inverse of sinh().
Expr asinh(const Expr& a);
/// The inverse of cosh(). NaN for a real value under 1.
Expr acosh(const Expr& a);
/// The inverse of tanh(). NaN for a real value outside -1 to 1.
Expr atanh(const Expr& a);
/// Rounds down, and keeps the dtype. Throws InvalidArgument for complex values.
Expr floor(const Expr& a);
/// Rounds up, and keeps the dtype. Throws InvalidArgument for complex values.
Expr ceil(const Expr& a);
/// Rounds towards zero, and keeps the dtype. Throws InvalidArgument for complex values.
Expr trunc(const Expr& a);
/// Rounds to a whole number, each part of a complex one, and keeps the dtype. Halves go to the even
/// neighbour.
Expr round(const Expr& a);
/// Whether the value, or either part of it, is NaN.
Expr isnan(const Expr& a);
/// Whether the value, or either part of it, is infinite.
Expr isinf(const Expr& a);
/// Whether no part of the value is infinite or NaN.
Expr isfinite(const Expr& a);
/// The magnitude, which is real for a complex value.
Expr abs(const Expr& a);
/// -1, 0, 1 or NaN; of a complex value, `a / abs(a)`. Throws InvalidArgument for booleans.
Expr sign(const Expr& a);
/// Whether the sign is negative, as that of -0.0 is. Throws InvalidArgument for complex values.
Expr signbit(const Expr& a);
/// `a * a`; booleans give i8.
Expr square(const Expr& a);
/// `1 / a`, keeping the dtype: for integers it is 0, but for 1 and -1.
Expr reciprocal(const Expr& a);
/// The complex conjugate. Real values stay as they are.
Expr conj(const Expr& a);
/// The real part. Real values stay as they are.
Expr real(const Expr& a);
/// The imaginary part, which is 0 for real values.
Expr imag(const Expr& a);
/// The phase in radians, from -pi to pi.
Expr angle(const Expr& a);
/// `re + i * im`: c64 unless a part promotes to f64. Throws InvalidArgument for a complex part.
Expr make_complex(const Expr& re, const Expr& im);

/// `a` to the power `b`. With integers, throws InvalidArgument if `b` is a negative scalar; a
/// negative element of a tensor gives 0, unless the base is 1 or -1.
Expr pow(const Expr& a, const Expr& b);
/// The angle of the point with y = `a` and x = `b`. Throws InvalidArgument for complex values.
Expr atan2(const Expr& a, const Expr& b);
/// `sqrt(a * a + b * b)`, with no overflow on the way. Throws InvalidArgument for complex values.
Expr hypot(const Expr& a, const Expr& b);
/// The magnitude of `a` with the sign of `b`. Throws InvalidArgument for complex values.
Expr copysign(const Expr& a, const Expr& b);
/// `log(exp(a) + exp(b))`, with no overflow on the way. Throws InvalidArgument for complex values.
Expr logaddexp(const Expr& a, const Expr& b);
/// The value next to `a` on the side of `b`. Throws InvalidArgument for complex values.
Expr nextafter(const Expr& a, const Expr& b);
/// The smaller of each pair, or NaN if either is.
Expr minimum(const Expr& a, const Expr& b);
/// The larger of each pair, or NaN if either is.
Expr maximum(const Expr& a, const Expr& b);
/// The quotient, rounded down. Integer division by zero gives 0. Throws InvalidArgument for complex
/// values.
Expr floor_divide(const Expr& a, const Expr& b);
/// The remainder of floor_divide(), which takes the sign of `b`. An integer modulo zero gives 0.
/// Throws InvalidArgument for complex values.
Expr mod(const Expr& a, const Expr& b);
/// `minimum(maximum(x, low), high)`. An integer scalar beyond the range of `x` is no bound.
Expr clip(const Expr& x, const Expr& low, const Expr& high);
/// `a` where the condition is not zero, and `b` elsewhere.
Expr where(const Expr& condition, const Expr& a, const Expr& b);
/// Converts as NumPy's `astype` does: floats to integers towards zero, complex values to their real
/// part, and to boolean whether the value is not zero.
Expr cast(const Expr& a, DType dtype);

namespace detail {
Expr stepped(const Scalar& start, const Scalar& stop, const Scalar& step,
             std::optional<DType> dtype);
}

/// 0, 1, ..., n - 1, and empty if `n` is not positive. Throws InvalidArgument if the size
/// overflows.
Expr arange(std::int64_t n, DType dtype = DType::i64);
/// `start`, `start + step`, ... up to `stop`, which is left out. With no dtype, it is i64 if all
/// three are integers, and otherwise f64. Throws InvalidArgument for a step of 0, a number that is
/// not finite, or a size that overflows.
template <RealNumber Start, RealNumber Stop, RealNumber Step = int>
Expr arange(Start start, Stop stop, Step step = 1, std::optional<DType> dtype = {}) {
  return detail::stepped(detail::Scalar(start), detail::Scalar(stop), detail::Scalar(step), dtype);
}
/// The same with a step of 1.
template <RealNumber Start, RealNumber Stop>
Expr arange(Start start, Stop stop, DType dtype) {
  return arange(start, stop, 1, dtype);
}
/// `n` evenly spaced values, with both ends. Integers are rounded down. Throws InvalidArgument if
/// `n` is negative.
Expr linspace(double start, double stop, std::int64_t n, DType dtype = DType::f64);
/// `value`, broadcast to the shape and converted as by cast(). Throws InvalidArgument for a
/// negative length, or an integer scalar that is out of range.
Expr full(const Dims& shape, const Expr& value, DType dtype);

/// A taper, as scipy.signal.windows defines it.
enum class Window {
  hann,             ///< The usual choice: sidelobes of -31 dB that fall fast.
  hamming,          ///< Sidelobes of -43 dB.
  blackman,         ///< Sidelobes of -58 dB.
  blackman_harris,  ///< Sidelobes of -92 dB.
  flat_top          ///< A wide, level peak, for reading amplitudes.
};
/// `n` values of a window. A periodic one suits spectra, and a symmetric one the design of filters.
/// Throws InvalidArgument if `n` is negative, or unless the dtype is floating or complex.
Expr window(Window kind, std::int64_t n, DType dtype = DType::f32, bool periodic = true);

/// The frequency of each bin of Queue::fft, for `n` samples that lie `spacing` apart. Throws
/// InvalidArgument unless `n` is positive, the spacing finite and not 0, and the dtype floating or
/// complex.
Expr fftfreq(std::int64_t n, double spacing = 1, DType dtype = DType::f32);
/// The same for the n / 2 + 1 bins of Queue::rfft. Throws as fftfreq() does.
Expr rfftfreq(std::int64_t n, double spacing = 1, DType dtype = DType::f32);

/// In [0, 1), each part of a complex number. Counter-based: the same seed gives the same values on
/// every device. Throws InvalidArgument for an integer or boolean dtype, a negative length, or a
/// size that overflows.
Expr random_uniform(const Dims& shape, DType dtype, std::uint64_t seed);
/// Mean 0 and variance 1, each part of a complex number. Throws as random_uniform() does.
Expr random_normal(const Dims& shape, DType dtype, std::uint64_t seed);

/// An OpenCL C expression over `$0`, `$1`, ..., fused like any other node. A complex value is a
/// float2 or a double2 there, so `$0 * $1` multiplies part by part; `cmul($0, $1)` is the product.
///
/// Throws InvalidArgument for an empty formula, or a `$` that names no argument. The call that runs
/// it throws BuildError if it does not compile, and Unsupported if it has too many tensors; 90 of
/// one dtype fit.
Expr apply(std::string_view formula, DType result, const std::vector<Expr>& arguments);

#pragma GCC visibility pop

}  // namespace gpucompute

// Programs that include only this header expect roll() and ReduceOptions too.
#include <gpucompute/indexing.hpp>
#include <gpucompute/statistics.hpp>
