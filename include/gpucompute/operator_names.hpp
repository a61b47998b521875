/// @file
/// The operators under their names in the Python array API standard.
#pragma once

#include <gpucompute/expr.hpp>

namespace gpucompute {

/// `-a`.
inline Expr negative(const Expr& a) { return -a; }
/// `+a`.
inline Expr positive(const Expr& a) { return +a; }
/// `~a`.
inline Expr bitwise_invert(const Expr& a) { return ~a; }
/// `a + b`.
inline Expr add(const Expr& a, const Expr& b) { return a + b; }
/// `a - b`.
inline Expr subtract(const Expr& a, const Expr& b) { return a - b; }
/// `a * b`.
inline Expr multiply(const Expr& a, const Expr& b) { return a * b; }
/// `a / b`.
inline Expr divide(const Expr& a, const Expr& b) { return a / b; }
/// `a % b`.
inline Expr remainder(const Expr& a, const Expr& b) { return a % b; }
/// `a < b`.
inline Expr less(const Expr& a, const Expr& b) { return a < b; }
/// `a <= b`.
inline Expr less_equal(const Expr& a, const Expr& b) { return a <= b; }
/// `a > b`.
inline Expr greater(const Expr& a, const Expr& b) { return a > b; }
/// `a >= b`.
inline Expr greater_equal(const Expr& a, const Expr& b) { return a >= b; }
/// `a == b`.
inline Expr equal(const Expr& a, const Expr& b) { return a == b; }
/// `a != b`.
inline Expr not_equal(const Expr& a, const Expr& b) { return a != b; }
/// `a & b`.
inline Expr bitwise_and(const Expr& a, const Expr& b) { return a & b; }
/// `a | b`.
inline Expr bitwise_or(const Expr& a, const Expr& b) { return a | b; }
/// `a ^ b`.
inline Expr bitwise_xor(const Expr& a, const Expr& b) { return a ^ b; }
/// `a << b`.
inline Expr bitwise_left_shift(const Expr& a, const Expr& b) { return a << b; }
/// `a >> b`.
inline Expr bitwise_right_shift(const Expr& a, const Expr& b) { return a >> b; }

}  // namespace gpucompute
