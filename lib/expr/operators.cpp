// The public operators and functions: which types each takes, and which it gives.
#include "core/text.hpp"
#include "expr/typing.hpp"

namespace gpucompute {
using namespace detail;
namespace {

void refuse_unless(bool is_accepted, Operation operation, DType dtype, std::string_view accepted) {
  if (!is_accepted) fail("{}: takes {} values, not {}", name_of(operation), accepted, dtype);
}

Expr unary(Operation operation, const Expr& a, DType input, DType result) {
  return make_node(operation, result, {as_type(a, input, name_of(operation))});
}

Expr binary(Operation operation, const Expr& a, const Expr& b, DType input, DType result) {
  const auto name = name_of(operation);
  return make_node(operation, result, {as_type(a, input, name), as_type(b, input, name)});
}

Expr arithmetic(Operation operation, const Expr& a, const Expr& b, DType dtype) {
  return binary(operation, a, b, dtype, dtype);
}

Expr inexact_function(Operation operation, const Expr& a) {
  return unary(operation, a, inexact_of(a.dtype()), inexact_of(a.dtype()));
}

Expr rounding(Operation operation, const Expr& a) {
  refuse_unless(!is_complex(a.dtype()) || operation == Operation::round, operation, a.dtype(),
                "real");
  return is_inexact(a.dtype()) ? inexact_function(operation, a) : a;
}

/// Operations that booleans lack are done in i8.
DType numeric_type(const Expr& a, const Expr& b) {
  const DType dtype = common_type(a, b);
  return dtype == DType::boolean ? DType::i8 : dtype;
}

Expr real_arithmetic(Operation operation, const Expr& a, const Expr& b, DType dtype) {
  refuse_unless(!is_complex(dtype), operation, dtype, "real");
  return arithmetic(operation, a, b, dtype);
}

DType inexact_type(const Expr& a, const Expr& b) {
  if (node_of(a).is_weak || node_of(b).is_weak) return inexact_of(common_type(a, b));
  return promote(inexact_of(a.dtype()), inexact_of(b.dtype()));
}

Expr bitwise(Operation operation, const Expr& a, const Expr& b, DType dtype) {
  refuse_unless(!is_inexact(dtype), operation, dtype, "boolean or integer");
  return arithmetic(operation, a, b, dtype);
}

/// Integers compare exactly, whatever their types.
Expr compare(Operation operation, const Expr& a, const Expr& b) {
  DType dtype = common_type(a, b);
  if (is_out_of_range(a, dtype) || is_out_of_range(b, dtype)) dtype = promote(a.dtype(), b.dtype());
  if (!is_integer(a.dtype()) || !is_integer(b.dtype()) || is_integer(dtype)) {
    return binary(operation, a, b, dtype, DType::boolean);
  }
  // One side is u64 and the other signed, which is the smaller if it is negative.
  const bool left_is_signed = a.dtype() != DType::u64;
  const bool if_negative =
      operation == Operation::not_equal || (operation != Operation::equal && left_is_signed);
  return where((left_is_signed ? a : b) < 0, if_negative,
               make_node(operation, DType::boolean, {cast(a, DType::u64), cast(b, DType::u64)}));
}

}  // namespace

Expr operator-(const Expr& a) {
  refuse_unless(a.dtype() != DType::boolean, Operation::negative, a.dtype(), "numeric");
  return unary(Operation::negative, a, a.dtype(), a.dtype());
}

Expr operator~(const Expr& a) {
  refuse_unless(!is_inexact(a.dtype()), Operation::invert, a.dtype(), "boolean or integer");
  return a.dtype() == DType::boolean ? a ^ true : unary(Operation::invert, a, a.dtype(), a.dtype());
}

Expr operator+(const Expr& a, const Expr& b) {
  const DType dtype = common_type(a, b);
  return arithmetic(dtype == DType::boolean ? Operation::bitwise_or : Operation::add, a, b, dtype);
}

Expr operator-(const Expr& a, const Expr& b) {
  const DType dtype = common_type(a, b);
  refuse_unless(dtype != DType::boolean, Operation::subtract, dtype, "numeric");
  return arithmetic(Operation::subtract, a, b, dtype);
}

Expr operator*(const Expr& a, const Expr& b) {
  return arithmetic(Operation::multiply, a, b, common_type(a, b));
}

Expr operator/(const Expr& a, const Expr& b) {
  const DType dtype = common_type(a, b);
  return arithmetic(Operation::divide, a, b, is_inexact(dtype) ? dtype : DType::f64);
}

Expr operator<(const Expr& a, const Expr& b) { return compare(Operation::less, a, b); }
Expr operator<=(const Expr& a, const Expr& b) { return compare(Operation::less_equal, a, b); }
Expr operator>(const Expr& a, const Expr& b) { return b < a; }
Expr operator>=(const Expr& a, const Expr& b) { return b <= a; }
Expr operator==(const Expr& a, const Expr& b) { return compare(Operation::equal, a, b); }
Expr operator!=(const Expr& a, const Expr& b) { return compare(Operation::not_equal, a, b); }

Expr operator&(const Expr& a, const Expr& b) {
  return bitwise(Operation::bitwise_and, a, b, common_type(a, b));
}
Expr operator|(const Expr& a, const Expr& b) {
  return bitwise(Operation::bitwise_or, a, b, common_type(a, b));
}
Expr operator^(const Expr& a, const Expr& b) {
  return bitwise(Operation::bitwise_xor, a, b, common_type(a, b));
}
Expr operator<<(const Expr& a, const Expr& b) {
  return bitwise(Operation::left_shift, a, b, numeric_type(a, b));
}
Expr operator>>(const Expr& a, const Expr& b) {
  return bitwise(Operation::right_shift, a, b, numeric_type(a, b));
}

Expr sqrt(const Expr& a) { return inexact_function(Operation::sqrt, a); }
Expr exp(const Expr& a) { return inexact_function(Operation::exp, a); }
Expr log(const Expr& a) { return inexact_function(Operation::log, a); }
Expr sin(const Expr& a) { return inexact_function(Operation::sin, a); }
Expr cos(const Expr& a) { return inexact_function(Operation::cos, a); }
Expr tan(const Expr& a) { return inexact_function(Operation::tan, a); }
Expr tanh(const Expr& a) { return inexact_function(Operation::tanh, a); }
Expr floor(const Expr& a) { return rounding(Operation::floor, a); }
Expr ceil(const Expr& a) { return rounding(Operation::ceil, a); }
Expr round(const Expr& a) { return rounding(Operation::round, a); }
Expr isnan(const Expr& a) { return unary(Operation::isnan, a, a.dtype(), DType::boolean); }
Expr isfinite(const Expr& a) { return unary(Operation::isfinite, a, a.dtype(), DType::boolean); }
Expr abs(const Expr& a) { return unary(Operation::abs, a, a.dtype(), real_of(a.dtype())); }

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
  return arithmetic(Operation::pow, a, b, dtype);
}

Expr atan2(const Expr& a, const Expr& b) {
  return real_arithmetic(Operation::atan2, a, b, inexact_type(a, b));
}
Expr hypot(const Expr& a, const Expr& b) {
  return real_arithmetic(Operation::hypot, a, b, inexact_type(a, b));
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

Expr where(const Expr& condition, const Expr& a, const Expr& b) {
  const DType dtype = common_type(a, b);
  return make_node(
      Operation::where, dtype,
      {cast(condition, DType::boolean), as_type(a, dtype, "where"), as_type(b, dtype, "where")});
}

Expr apply(std::string_view formula, DType result, const std::vector<Expr>& arguments) {
  if (trim(formula).empty()) fail("apply: the formula is empty");
  for (auto at = formula.find('$'); at != std::string_view::npos; at = formula.find('$', at + 1)) {
    const auto digits =
        formula.substr(at + 1, formula.find_first_not_of("0123456789", at + 1) - at - 1);
    if (parse_integer(digits).value_or(std::ssize(arguments)) >= std::ssize(arguments)) {
      fail("apply: '{}' names ${}, but there are {} arguments, counted from $0", formula, digits,
           arguments.size());
    }
  }
  // A double literal stays one only next to a tensor or a result of that precision.
  const bool needs_double =
      is_double(result) || std::ranges::any_of(arguments, [](const Expr& argument) {
        return !node_of(argument).is_weak && is_double(argument.dtype());
      });
  Dims shape;
  std::vector<NodePtr> nodes;
  for (const auto& argument : arguments) {
    const DType single = is_complex(argument.dtype()) ? DType::c64 : DType::f32;
    const bool narrows = node_of(argument).is_weak && is_double(argument.dtype()) && !needs_double;
    nodes.push_back(Internals::node(narrows ? cast(argument, single) : argument));
    shape = broadcast_shapes(shape, argument.shape(), "apply");
  }
  return Internals::expr(std::make_shared<Node>(Operation::apply, result, shape, std::move(nodes),
                                                std::string(formula)));
}

}  // namespace gpucompute
