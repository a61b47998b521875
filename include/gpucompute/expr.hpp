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

/// An elementwise formula. Building one runs nothing; a Queue runs it as a single kernel, which
/// reads the tensors as they are then.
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

 private:
  friend detail::Internals;
  explicit Expr(const detail::Scalar& scalar);
  explicit Expr(std::shared_ptr<const detail::Node> node) : node_(std::move(node)) {}

  std::shared_ptr<const detail::Node> node_;
};

#pragma GCC visibility push(default)

/// The negative. Throws InvalidArgument for booleans.
Expr operator-(const Expr& a);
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

/// The square root. NaN for a negative real value.
Expr sqrt(const Expr& a);
/// e to the power `a`.
Expr exp(const Expr& a);
/// The natural logarithm. NaN for a negative real value.
Expr log(const Expr& a);
/// The sine of radians.
Expr sin(const Expr& a);
/// The cosine of radians.
Expr cos(const Expr& a);
/// The tangent of radians.
Expr tan(const Expr& a);
/// The hyperbolic tangent.
Expr tanh(const Expr& a);
/// Rounds down, and keeps the dtype. Throws InvalidArgument for complex values.
Expr floor(const Expr& a);
/// Rounds up, and keeps the dtype. Throws InvalidArgument for complex values.
Expr ceil(const Expr& a);
/// Rounds to a whole number, each part of a complex one, and keeps the dtype. Halves go to the even
/// neighbour.
Expr round(const Expr& a);
/// Whether the value, or either part of it, is NaN.
Expr isnan(const Expr& a);
/// Whether no part of the value is infinite or NaN.
Expr isfinite(const Expr& a);
/// The magnitude, which is real for a complex value.
Expr abs(const Expr& a);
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
/// `a` where the condition is not zero, and `b` elsewhere.
Expr where(const Expr& condition, const Expr& a, const Expr& b);
/// Converts as NumPy's `astype` does: floats to integers towards zero, complex values to their real
/// part, and to boolean whether the value is not zero.
Expr cast(const Expr& a, DType dtype);

/// 0, 1, ..., n - 1, and empty if `n` is not positive. Throws InvalidArgument if the size
/// overflows.
Expr arange(std::int64_t n, DType dtype = DType::i64);
/// The frequency of each bin of Queue::fft, for `n` samples that lie `spacing` apart. Throws
/// InvalidArgument unless `n` is positive, the spacing finite and not 0, and the dtype floating or
/// complex.
Expr fftfreq(std::int64_t n, double spacing = 1, DType dtype = DType::f32);
/// The same for the n / 2 + 1 bins of Queue::rfft. Throws as fftfreq() does.
Expr rfftfreq(std::int64_t n, double spacing = 1, DType dtype = DType::f32);
/// Moves frequency 0 to the middle of the axes, by default of all. Throws InvalidArgument for an
/// axis that is out of range or named twice.
Expr fftshift(const Tensor& x, const Dims& axes = {});
/// Undoes fftshift(), for odd lengths too, and throws as it does.
Expr ifftshift(const Tensor& x, const Dims& axes = {});
/// Shifts elements towards higher indices, wrapping around. With no axes, it shifts them as if `x`
/// were flat. Throws InvalidArgument for an axis out of range, for no shifts, or unless shifts and
/// axes pair up or one of them has a single entry.
Expr roll(const Tensor& x, const Dims& shifts, const Dims& axes);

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

/// Options of Queue::sum and the other reductions.
struct ReduceOptions {
  DesignatedOnly _ = {};  ///< Leave it out, and name the other fields.
  /// The axes to reduce. Empty: all.
  Dims axes = {};
  /// Keeps each reduced axis with length 1, so that the result broadcasts against the input.
  bool keepdims = false;
  /// Where to write, if not to a new tensor. It needs the result's shape, and converts as in
  /// Queue::assign.
  Tensor out = {};
};

}  // namespace gpucompute
