#include "gemm/sums.hpp"

#include "expr/node.hpp"
#include "ops/map.hpp"
#include "ops/reduce.hpp"

namespace gpucompute::detail {

bool suits_sums(const Device& device, const GemmCall& call) {
  if (!is_inexact(call.dtype)) return true;
  const bool has_vector = call.shape[-2] == 1 || call.shape[-1] == 1;
  if (!has_vector || call.shape.size() == Dims::capacity ||
      call.options.backend != GemmBackend::automatic)
    return false;
  // The native kernels are faster for operands that need no copy, if they can keep a GPU's
  // work-group busy.
  const auto lines = call.shape[-2] * call.shape[-1], depth = call.left.shape()[-1];
  if (!device.is_cpu() && (std::min(lines, depth) < 32 || lines * depth < 8192)) return true;
  const auto needs_copy = [&](const Expr& operand) {
    const Tensor* tensor = as_tensor(operand);
    return tensor == nullptr || tensor->dtype() != call.dtype || !as_batch(*tensor, call.batch);
  };
  return needs_copy(call.left) || needs_copy(call.right);
}

void multiply_by_sums(Stream& stream, const GemmCall& call, const Tensor& c) {
  check_rank(rank_of(call.shape) + 1, "gemm");
  const GemmOptions& options = call.options;
  const DType dtype = call.dtype == DType::f16 ? DType::f32 : call.dtype;
  const auto operand = [&](const Expr& matrices, Op op) {
    const Expr values = cast(cast(matrices, call.dtype), dtype);
    return op == Op::adjoint && is_complex(dtype) ? conj(values) : values;
  };
  const Expr terms = operand(call.left, options.op_a).expand_dims(-1) *
                     operand(call.right, options.op_b).expand_dims(-3);
  const bool is_direct = options.alpha == 1.0 && options.beta == 0.0 && is_inexact(dtype);
  const Tensor sums =
      reduce(stream, Reduction::sum, terms, {.axes = {-2}, .out = is_direct ? c : Tensor()});
  if (is_direct) return;
  Expr result = scaled(cast(sums, dtype), options.alpha);
  if (options.beta != 0.0) result = result + scaled(cast(c, dtype), options.beta);
  assign(stream, c, result);
}

}  // namespace gpucompute::detail
