// The public elementwise functions: which types each takes, and which it gives.
#include "expr/elementwise.hpp"

namespace gpucompute {
using namespace detail;
namespace {

Expr rounding(Operation operation, const Expr& a) {
  refuse_unless(!is_complex(a.dtype()) || operation == Operation::round, operation, a.dtype(),
                "real");
  return is_inexact(a.dtype()) ? inexact_function(operation, a) : a;
}

/// Its square needs no root.
bool is_complex_magnitude(const Expr& a) {
  const Node& node = node_of(a);
  return node.operation == Operation::abs && is_complex(node.arguments[0]->dtype);
}

}  // namespace

Expr sqrt(const Expr& a) { return inexact_function(Operation::sqrt, a); }
Expr exp(const Expr& a) { return inexact_function(Operation::exp, a); }
Expr log(const Expr& a) { return inexact_function(Operation::log, a); }
Expr sin(const Expr& a) { return inexact_function(Operation::sin, a); }
Expr cos(const Expr& a) { return inexact_function(Operation::cos, a); }
Expr tan(const Expr& a) { return inexact_function(Operation::tan, a); }
Expr tanh(const Expr& a) { return inexact_function(Operation::tanh, a); }
Expr expm1(const Expr& a) { return inexact_function(Operation::expm1, a); }
Expr log1p(const Expr& a) { return inexact_function(Operation::log1p, a); }
Expr log2(const Expr& a) { return inexact_function(Operation::log2, a); }
Expr log10(const Expr& a) { return inexact_function(Operation::log10, a); }
Expr sinh(const Expr& a) { return inexact_function(Operation::sinh, a); }
Expr cosh(const Expr& a) { return inexact_function(Operation::cosh, a); }
Expr asin(const Expr& a) { return inexact_function(Operation::asin, a); }
Expr acos(const Expr& a) { return inexact_function(Operation::acos, a); }
Expr atan(const Expr& a) { return inexact_function(Operation::atan, a); }
Expr asinh(const Expr& a) { return inexact_function(Operation::asinh, a); }
Expr acosh(const Expr& a) { return inexact_function(Operation::acosh, a); }
Expr atanh(const Expr& a) { return inexact_function(Operation::atanh, a); }
Expr floor(const Expr& a) { return rounding(Operation::floor, a); }
Expr ceil(const Expr& a) { return rounding(Operation::ceil, a); }
Expr round(const Expr& a) { return rounding(Operation::round, a); }
Expr trunc(const Expr& a) { return rounding(Operation::trunc, a); }
Expr isinf(const Expr& a) { return unary(Operation::isinf, a, a.dtype(), DType::boolean); }
Expr isnan(const Expr& a) { return unary(Operation::isnan, a, a.dtype(), DType::boolean); }
Expr isfinite(const Expr& a) { return unary(Operation::isfinite, a, a.dtype(), DType::boolean); }
Expr abs(const Expr& a) { return unary(Operation::abs, a, a.dtype(), real_of(a.dtype())); }

Expr sign(const Expr& a) {
  refuse_unless(a.dtype() != DType::boolean, Operation::sign, a.dtype(), "numeric");
  return unary(Operation::sign, a, a.dtype(), a.dtype());
}

Expr signbit(const Expr& a) {
  refuse_unless(!is_complex(a.dtype()), Operation::signbit, a.dtype(), "real");
  return is_inexact(a.dtype()) ? unary(Operation::signbit, a, a.dtype(), DType::boolean) : a < 0;
}

Expr square(const Expr& a) {
  if (is_complex_magnitude(a))
    return make_node(Operation::abs_squared, a.dtype(), a.shape(), node_of(a).arguments);
  return arithmetic(Operation::multiply, a, a, numeric_type(a, a));
}

Expr reciprocal(const Expr& a) {
  if (is_inexact(a.dtype())) return 1 / a;
  const Expr whole = cast(a, numeric_type(a, a));
  return where(abs(whole) == 1, whole, 0);
}

Expr conj(const Expr& a) {
  return is_complex(a.dtype()) ? unary(Operation::conj, a, a.dtype(), a.dtype()) : a;
}
Expr real(const Expr& a) {
  return is_complex(a.dtype()) ? unary(Operation::real, a, a.dtype(), real_of(a.dtype())) : a;
}

Expr imag(const Expr& a) {
  if (is_complex(a.dtype())) return unary(Operation::imag, a, a.dtype(), real_of(a.dtype()));
  return where(false, a, cast(0, a.dtype()));
}

Expr angle(const Expr& a) {
  if (is_complex(a.dtype())) return unary(Operation::angle, a, a.dtype(), real_of(a.dtype()));
  return atan2(0, a);
}

Expr make_complex(const Expr& re, const Expr& im) {
  const DType parts = inexact_type(re, im);
  refuse_unless(!is_complex(parts), Operation::make_complex, parts, "real");
  return binary(Operation::make_complex, re, im, real_of(complex_of(parts)), complex_of(parts));
}

Expr pow(const Expr& a, const Expr& b) {
  const DType dtype = numeric_type(a, b);
  const auto* exponent = std::get_if<Scalar>(&node_of(b).payload);
  if (is_integer(dtype) && exponent != nullptr && value_of(*exponent).real() < 0) {
    fail("pow: {} values cannot take the negative power {}; cast them to a floating type", dtype,
         describe(*exponent));
  }
  if (exponent != nullptr && value_of(*exponent) == 2.L && dtype == a.dtype() &&
      is_complex_magnitude(a))
    return square(a);
  return arithmetic(Operation::pow, a, b, dtype);
}

Expr atan2(const Expr& a, const Expr& b) {
  return real_arithmetic(Operation::atan2, a, b, inexact_type(a, b));
}
Expr hypot(const Expr& a, const Expr& b) {
  return real_arithmetic(Operation::hypot, a, b, inexact_type(a, b));
}
Expr copysign(const Expr& a, const Expr& b) {
  return real_arithmetic(Operation::copysign, a, b, inexact_type(a, b));
}
Expr logaddexp(const Expr& a, const Expr& b) {
  return real_arithmetic(Operation::logaddexp, a, b, inexact_type(a, b));
}
Expr nextafter(const Expr& a, const Expr& b) {
  return real_arithmetic(Operation::nextafter, a, b, inexact_type(a, b));
}
Expr minimum(const Expr& a, const Expr& b) {
  return arithmetic(Operation::minimum, a, b, common_type(a, b));
}
Expr maximum(const Expr& a, const Expr& b) {
  return arithmetic(Operation::maximum, a, b, common_type(a, b));
}
Expr floor_divide(const Expr& a, const Expr& b) {
  return real_arithmetic(Operation::floor_divide, a, b, numeric_type(a, b));
}
Expr mod(const Expr& a, const Expr& b) {
  return real_arithmetic(Operation::mod, a, b, numeric_type(a, b));
}

Expr clip(const Expr& x, const Expr& low, const Expr& high) {
  broadcast_shapes(broadcast_shapes(x.shape(), low.shape(), "clip"), high.shape(), "clip");
  // A bound that lies outside the values' type is no bound.
  const auto lies_beyond = [&](const Expr& bound, bool below) {
    return is_out_of_range(bound, x.dtype()) &&
           (value_of(std::get<Scalar>(node_of(bound).payload)).real() < 0) == below;
  };
  const Expr raised = lies_beyond(low, true) ? x : maximum(x, low);
  return lies_beyond(high, false) ? raised : minimum(raised, high);
}

Expr where(const Expr& condition, const Expr& a, const Expr& b) {
  const DType dtype = common_type(a, b);
  return make_node(
      Operation::where, dtype,
      {cast(condition, DType::boolean), as_type(a, dtype, "where"), as_type(b, dtype, "where")});
}

}  // namespace gpucompute
