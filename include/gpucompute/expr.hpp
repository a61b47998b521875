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
  Expr(const Tensor& tensor);
  template <Element T>
  explicit(std::same_as<T, half>) Expr(T scalar) : Expr(detail::Scalar(scalar)) {}
  // No move: an Expr always holds a formula.
  Expr(const Expr& other) = default;
  Expr& operator=(const Expr& other) = default;

  DType dtype() const;
  Dims shape() const;

 private:
  friend detail::Internals;
  explicit Expr(const detail::Scalar& scalar);
  explicit Expr(std::shared_ptr<const detail::Node> node) : node_(std::move(node)) {}

  std::shared_ptr<const detail::Node> node_;
};

#pragma GCC visibility push(default)

Expr operator-(const Expr& a);
Expr operator~(const Expr& a);
Expr operator+(const Expr& a, const Expr& b);
Expr operator-(const Expr& a, const Expr& b);
Expr operator*(const Expr& a, const Expr& b);
/// True division.
Expr operator/(const Expr& a, const Expr& b);
Expr operator<(const Expr& a, const Expr& b);
Expr operator<=(const Expr& a, const Expr& b);
Expr operator>(const Expr& a, const Expr& b);
Expr operator>=(const Expr& a, const Expr& b);
Expr operator==(const Expr& a, const Expr& b);
Expr operator!=(const Expr& a, const Expr& b);
Expr operator&(const Expr& a, const Expr& b);
Expr operator|(const Expr& a, const Expr& b);
Expr operator^(const Expr& a, const Expr& b);
Expr operator<<(const Expr& a, const Expr& b);
Expr operator>>(const Expr& a, const Expr& b);

Expr sqrt(const Expr& a);
Expr exp(const Expr& a);
Expr log(const Expr& a);
Expr sin(const Expr& a);
Expr cos(const Expr& a);
Expr tan(const Expr& a);
Expr tanh(const Expr& a);
Expr floor(const Expr& a);
Expr ceil(const Expr& a);
/// Halves go to the even neighbour.
Expr round(const Expr& a);
Expr isnan(const Expr& a);
Expr isfinite(const Expr& a);
Expr abs(const Expr& a);
Expr conj(const Expr& a);
Expr real(const Expr& a);
Expr imag(const Expr& a);
Expr angle(const Expr& a);
/// c64 unless a part promotes to f64.
Expr make_complex(const Expr& re, const Expr& im);

Expr pow(const Expr& a, const Expr& b);
Expr atan2(const Expr& a, const Expr& b);
Expr hypot(const Expr& a, const Expr& b);
Expr minimum(const Expr& a, const Expr& b);
Expr maximum(const Expr& a, const Expr& b);
Expr floor_divide(const Expr& a, const Expr& b);
/// Takes the sign of `b`.
Expr mod(const Expr& a, const Expr& b);
Expr where(const Expr& condition, const Expr& a, const Expr& b);
Expr cast(const Expr& a, DType dtype);

Expr arange(std::int64_t n, DType dtype = DType::i64);
Expr fftfreq(std::int64_t n, double spacing = 1, DType dtype = DType::f32);
Expr rfftfreq(std::int64_t n, double spacing = 1, DType dtype = DType::f32);
Expr fftshift(const Tensor& x, const Dims& axes = {});
Expr ifftshift(const Tensor& x, const Dims& axes = {});
Expr roll(const Tensor& x, const Dims& shifts, const Dims& axes);

/// In [0, 1), each part of a complex number. Counter-based: the same seed gives the same values on
/// every device.
Expr random_uniform(const Dims& shape, DType dtype, std::uint64_t seed);
/// Mean 0 and variance 1, each part of a complex number.
Expr random_normal(const Dims& shape, DType dtype, std::uint64_t seed);

/// An OpenCL C expression over `$0`, `$1`, ..., fused like any other node. A complex value is a
/// float2 or a double2 there, so `$0 * $1` multiplies part by part; `cmul($0, $1)` is the product.
Expr apply(std::string_view formula, DType result, const std::vector<Expr>& arguments);

#pragma GCC visibility pop

struct ReduceOptions {
  DesignatedOnly _ = {};
  Dims axes = {};  // Empty: all.
  bool keepdims = false;
  Tensor out = {};
};

}  // namespace gpucompute
