#pragma once

#include <numeric>

#include "runtime/stream.hpp"

namespace gpucompute::detail {

/// The reals in an element.
inline std::int64_t parts_of(DType dtype) { return is_complex(dtype) ? 2 : 1; }

/// A Tensor or an Expr, with its last two axes swapped.
template <class Matrices>
Matrices transposed(const Matrices& matrices) {
  const int rank = rank_of(matrices.shape());
  return matrices.transpose(concatenate(axis_range(0, rank - 2), {rank - 1, rank - 2}));
}

/// Whether each matrix of `b` is that of `a`, transposed, in the same memory.
inline bool is_transpose_of(const Tensor& a, const Tensor& b) {
  return a.dtype() == b.dtype() && &allocation_of(a) == &allocation_of(b) &&
         is_same_view(a, transposed(b));
}

/// Whether a step along a row is the shorter one.
inline bool is_by_rows(const Tensor& matrices) {
  const auto& [shape, strides] = std::tie(layout_of(matrices).shape, layout_of(matrices).strides);
  return shape[1] == 1 || (shape[2] > 1 && std::abs(strides[2]) <= std::abs(strides[1]));
}

/// The matrices of a batch, or just the first if they are all the same one.
inline Tensor distinct_matrices(const Tensor& batch) {
  return batch.strides()[0] == 0 ? batch.slice(0, 0, 1) : batch;
}

constexpr std::int64_t widest_row_alignment = 16;

/// The bytes that the address of each row is a multiple of. 0 unless rows are contiguous, and each
/// follows the last.
inline std::int64_t row_alignment(const Tensor& matrices) {
  const auto& [shape, strides] = std::tie(layout_of(matrices).shape, layout_of(matrices).strides);
  if (strides[0] < 0 || strides[1] < shape[2] || (shape[2] > 1 && strides[2] != 1)) return 0;
  auto bytes =
      std::gcd((strides[0] | strides[1]) * item_bytes(matrices.dtype()), widest_row_alignment);
  while (!is_aligned(matrices, static_cast<std::size_t>(bytes))) bytes /= 2;
  return bytes;
}

/// All that the time of a product depends on.
struct ProductSize {
  DType dtype;
  std::int64_t batch, m, n, k;
  bool is_gram = false;              // b is the transpose of a, in the same memory.
  std::int64_t narrow_elements = 0;  // What a back end that cannot read them has to widen first.
  bool b_runs_in_depth = true, a_runs_in_depth = true;
  // Of their rows, or of their columns where those are the nearer direction.
  std::int64_t a_alignment = widest_row_alignment, b_alignment = widest_row_alignment,
               c_alignment = widest_row_alignment;
};

/// How far the imaginary parts of narrow values lie from the real ones, if they have any.
using ImaginaryParts = std::optional<std::int64_t>;

/// How an operand's values lie in memory.
struct StoredFormat {
  DType dtype;
  bool has_imaginary = false;
  bool operator==(const StoredFormat&) const = default;
};

/// A checked product, c = alpha * a * b + beta * c, as the back ends take it. The tensors are
/// views of shape (batch, m, k), (batch, k, n) and (batch, m, n). None is empty, alpha is not 0,
/// and c overlaps nothing. They have one dtype, unless the back end `reads_narrow_operands`.
struct Product {
  Tensor a, b, c;
  bool conjugates_a, conjugates_b;
  std::complex<double> alpha, beta;
  ImaginaryParts a_imaginary = {}, b_imaginary = {};

  std::int64_t batch() const { return c.shape()[0]; }
  std::int64_t m() const { return c.shape()[1]; }
  std::int64_t n() const { return c.shape()[2]; }
  std::int64_t k() const { return a.shape()[2]; }
  bool is_gram() const { return is_transpose_of(a, b) && a_imaginary == b_imaginary; }
  ProductSize size() const {
    const auto narrow = [&](const Tensor& operand) {
      return operand.dtype() == c.dtype() ? 0 : distinct_matrices(operand).size();
    };
    const auto alignment = [](const Tensor& matrices) {
      return row_alignment(is_by_rows(matrices) ? matrices : transposed(matrices));
    };
    return {c.dtype(),
            batch(),
            m(),
            n(),
            k(),
            is_gram(),
            narrow(a) + (is_gram() ? 0 : narrow(b)),
            is_by_rows(transposed(b)),
            is_by_rows(a),
            alignment(a),
            alignment(b),
            alignment(c)};
  }
};

}  // namespace gpucompute::detail
