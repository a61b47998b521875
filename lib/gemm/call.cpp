#include "gemm/call.hpp"

#include "expr/node.hpp"
#include "gemm/product.hpp"

namespace gpucompute::detail {
namespace {

Dims batch_shape(const Expr& matrices) {
  return pick(matrices.shape(), axis_range(0, rank_of(matrices.shape()) - 2));
}

/// A vector gains `new_axis`.
Expr with_op(const Expr& operand, Op op, int new_axis, std::string_view name) {
  const int rank = rank_of(operand.shape());
  if (rank == 0) fail("gemm: {} has no axes; `*` multiplies by a number", name);
  if (rank == 1) return operand.expand_dims(new_axis);
  return op == Op::none ? operand : transposed(operand);
}

void check_options(const Stream& stream, const GemmOptions& options, const Dims& shape,
                   DType dtype) {
  stream.device().require(dtype, "gemm");
  if (!is_complex(dtype) && (options.alpha.imag() != 0 || options.beta.imag() != 0))
    fail("gemm: alpha and beta must be real, because the operands are {}", dtype);
  if (!is_inexact(dtype)) {
    if (!fits(Scalar(options.alpha), dtype) || !fits(Scalar(options.beta), dtype))
      fail("gemm: alpha and beta must be values that {} holds, as the operands are", dtype);
    if (options.backend != GemmBackend::automatic)
      fail("gemm: the operands are {}, which only GemmBackend::automatic takes", dtype);
  }
  if (options.beta != 0.0 && !options.out)
    fail("gemm: beta is not 0, so there must be an `out` to scale");
  if (options.out) stream.check_output(options.out, shape, dtype, "gemm");
}

}  // namespace

GemmCall::GemmCall(const Stream& stream, const Expr& a, const Expr& b, const GemmOptions& given)
    : options(given),
      is_left_a_vector(a.shape().size() == 1),
      is_right_a_vector(b.shape().size() == 1),
      left(with_op(a, options.op_a, 0, "a")),
      right(with_op(b, options.op_b, 1, "b")),
      dtype(promote(a.dtype(), b.dtype())) {
  if (left.shape()[-1] != right.shape()[-2]) {
    fail("gemm: a is {}{} and b is {}{}, so the inner sizes {} and {} differ", a.shape(),
         options.op_a == Op::none ? "" : " transposed", b.shape(),
         options.op_b == Op::none ? "" : " transposed", left.shape()[-1], right.shape()[-2]);
  }
  batch = result_shape = broadcast_shapes(batch_shape(left), batch_shape(right), "gemm");
  shape = concatenate(batch, {left.shape()[-2], right.shape()[-1]});
  if (!is_left_a_vector) result_shape.push_back(shape[-2]);
  if (!is_right_a_vector) result_shape.push_back(shape[-1]);
  check_options(stream, options, result_shape, dtype);
}

Tensor GemmCall::as_matrices(Tensor result) const {
  if (is_right_a_vector) result = result.expand_dims(-1);
  return is_left_a_vector ? result.expand_dims(-2) : result;
}

std::optional<Tensor> as_batch(const Tensor& matrices, const Dims& batch) {
  const Dims matrix{matrices.shape()[-2], matrices.shape()[-1]};
  const auto layout = try_reshape(layout_of(matrices.broadcast_to(concatenate(batch, matrix))),
                                  concatenate({product(batch)}, matrix));
  return layout ? std::optional(with_layout(matrices, *layout)) : std::nullopt;
}

Expr scaled(const Expr& x, std::complex<double> factor) {
  return factor == 1.0 ? x : x * typed_scalar(convert(Scalar(factor), x.dtype()));
}

}  // namespace gpucompute::detail
