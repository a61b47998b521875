#include "expr/typing.hpp"

namespace gpucompute {
namespace detail {
namespace {

/// Signed and unsigned integers are one family to a scalar.
Kind family_of(DType dtype) { return is_integer(dtype) ? Kind::signed_integer : kind_of(dtype); }

DType meet(DType tensor, DType scalar) {
  if (family_of(scalar) <= family_of(tensor)) return tensor;
  if (is_inexact(tensor)) return complex_of(tensor);
  if (is_integer(scalar)) return scalar == DType::u64 ? scalar : DType::i64;
  return promote(scalar, DType::f32);
}

}  // namespace

DType common_type(const Expr& a, const Expr& b) {
  const auto& left = node_of(a);
  const auto& right = node_of(b);
  if (left.is_weak == right.is_weak) {
    if (left.is_weak && is_inexact(left.dtype) != is_inexact(right.dtype))
      return is_inexact(left.dtype) ? left.dtype : right.dtype;
    return promote(left.dtype, right.dtype);
  }
  return left.is_weak ? meet(right.dtype, left.dtype) : meet(left.dtype, right.dtype);
}

bool is_out_of_range(const Expr& expr, DType dtype) {
  const auto& node = node_of(expr);
  return node.is_weak && is_integer(node.dtype) && is_integer(dtype) &&
         !fits(std::get<Scalar>(node.payload), dtype);
}

Expr as_type(const Expr& expr, DType dtype, std::string_view operation) {
  if (node_of(expr).dtype == dtype) return expr;
  if (is_out_of_range(expr, dtype)) {
    fail("{}: the scalar {} is out of range for {}; cast the tensor to a wider type", operation,
         describe(std::get<Scalar>(node_of(expr).payload)), dtype);
  }
  return cast(expr, dtype);
}

Expr for_output(const Expr& expr, DType dtype, std::string_view operation) {
  const auto& node = node_of(expr);
  if (node.is_weak ? family_of(node.dtype) > family_of(dtype)
                   : kind_of(node.dtype) > kind_of(dtype)) {
    fail(
        "{}: storing {} values in a tensor of {} would lose part of them; cast them first if that "
        "is meant",
        operation, node.dtype, dtype);
  }
  return as_type(expr, dtype, operation);
}

}  // namespace detail

Expr cast(const Expr& a, DType dtype) {
  using namespace detail;
  const auto& node = node_of(a);
  if (node.dtype == dtype && !node.is_weak) return a;
  // On the host, so that a double literal never reaches a device without f64.
  if (const auto* scalar = std::get_if<Scalar>(&node.payload)) {
    if (is_inexact(dtype) || fits(*scalar, dtype)) return typed_scalar(convert(*scalar, dtype));
  }
  return make_node(Operation::cast, dtype, {a});
}

}  // namespace gpucompute
