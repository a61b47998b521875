// A call of gemm, checked, with its vectors as matrices.
#pragma once

#include <gpucompute/gemm.hpp>

#include "runtime/stream.hpp"

namespace gpucompute::detail {

struct GemmCall {
  GemmCall(const Stream& stream, const Expr& a, const Expr& b, const GemmOptions& given);

  /// A tensor of `result_shape`, with the axes that vectors lack.
  Tensor as_matrices(Tensor result) const;

  const GemmOptions& options;
  bool is_left_a_vector, is_right_a_vector;
  Expr left, right;  // (..., m, k) and (..., k, n): transposed, but not yet conjugated.
  DType dtype;
  Dims batch;
  Dims shape;  // The batch, m and n.
  Dims result_shape;
};

/// In the dtype of `x`, which holds the factor.
Expr scaled(const Expr& x, std::complex<double> factor);

/// The view of shape (batch, rows, columns), if one stride can step through the batch.
std::optional<Tensor> as_batch(const Tensor& matrices, const Dims& batch);

}  // namespace gpucompute::detail
