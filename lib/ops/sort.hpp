// Sorting and selection along the last axis, of real values. Each `out` is contiguous from the
// start of its buffer, is not empty, and overlaps nothing that the rows read.
#pragma once

#include "runtime/encoder.hpp"

namespace gpucompute::detail {

void sort_rows(Encoder& encoder, const Expr& rows, const Tensor& out);
void argsort_rows(Encoder& encoder, const Expr& rows, const Tensor& out);
/// What each row would hold at the three places, if it were sorted.
void select_from_rows(Encoder& encoder, const Expr& rows, const Dims& places, const Tensor& out);

/// Rows up to this length are sorted by a single kernel, so selecting saves nothing.
std::int64_t longest_short_row(const Device& device, DType dtype);

}  // namespace gpucompute::detail
