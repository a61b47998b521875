// How an elementwise function checks and casts its arguments, and makes its node.
#pragma once

#include "expr/typing.hpp"

namespace gpucompute::detail {

inline void refuse_unless(bool is_accepted, Operation operation, DType dtype,
                          std::string_view accepted) {
  if (!is_accepted) fail("{}: takes {} values, not {}", name_of(operation), accepted, dtype);
}

inline Expr unary(Operation operation, const Expr& a, DType input, DType result) {
  return make_node(operation, result, {as_type(a, input, name_of(operation))});
}

inline Expr binary(Operation operation, const Expr& a, const Expr& b, DType input, DType result) {
  const auto name = name_of(operation);
  return make_node(operation, result, {as_type(a, input, name), as_type(b, input, name)});
}

inline Expr arithmetic(Operation operation, const Expr& a, const Expr& b, DType dtype) {
  return binary(operation, a, b, dtype, dtype);
}

inline Expr inexact_function(Operation operation, const Expr& a) {
  return unary(operation, a, inexact_of(a.dtype()), inexact_of(a.dtype()));
}

/// Operations that booleans lack are done in i8.
inline DType numeric_type(const Expr& a, const Expr& b) {
  const DType dtype = common_type(a, b);
  return dtype == DType::boolean ? DType::i8 : dtype;
}

inline Expr real_arithmetic(Operation operation, const Expr& a, const Expr& b, DType dtype) {
  refuse_unless(!is_complex(dtype), operation, dtype, "real");
  return arithmetic(operation, a, b, dtype);
}

inline DType inexact_type(const Expr& a, const Expr& b) {
  if (node_of(a).is_weak || node_of(b).is_weak) return inexact_of(common_type(a, b));
  return promote(inexact_of(a.dtype()), inexact_of(b.dtype()));
}

}  // namespace gpucompute::detail
