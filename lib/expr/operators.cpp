// The public operators: which types each takes, and which it gives.
#include "expr/elementwise.hpp"

namespace gpucompute {
using namespace detail;
namespace {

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

Expr operator+(const Expr& a) {
  if (a.dtype() == DType::boolean) fail("positive: takes numeric values, not {}", a.dtype());
  return a;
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

Expr operator%(const Expr& a, const Expr& b) { return mod(a, b); }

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

Expr logical_not(const Expr& a) { return ~cast(a, DType::boolean); }
Expr logical_and(const Expr& a, const Expr& b) {
  return cast(a, DType::boolean) & cast(b, DType::boolean);
}
Expr logical_or(const Expr& a, const Expr& b) {
  return cast(a, DType::boolean) | cast(b, DType::boolean);
}
Expr logical_xor(const Expr& a, const Expr& b) {
  return cast(a, DType::boolean) ^ cast(b, DType::boolean);
}

}  // namespace gpucompute
