#pragma once

#include "runtime/stream.hpp"

namespace gpucompute::detail {

/// A checked product, c = alpha * a * b + beta * c, as the back ends take it. The tensors are
/// views of shape (batch, m, k), (batch, k, n) and (batch, m, n) of one dtype. None is empty,
/// alpha is not 0, and c overlaps nothing.
struct Product {
  Tensor a, b, c;
  bool conjugates_a, conjugates_b;
  std::complex<double> alpha, beta;

  std::int64_t batch() const { return c.shape()[0]; }
  std::int64_t m() const { return c.shape()[1]; }
  std::int64_t n() const { return c.shape()[2]; }
  std::int64_t k() const { return a.shape()[2]; }
};

/// The matrices of a batch, or just the first if they are all the same one.
inline Tensor distinct_matrices(const Tensor& batch) {
  return batch.strides()[0] == 0 ? batch.slice(0, 0, 1) : batch;
}

}  // namespace gpucompute::detail
