#pragma once

#include "core/reduction.hpp"
#include "runtime/encoder.hpp"

namespace gpucompute::detail {

/// The running sum or product along an axis. `out` has the shape and dtype of the terms, is not
/// empty, and overlaps nothing that they read.
void scan(Encoder& encoder, Reduction reduction, const Expr& terms, int axis, const Tensor& out);

/// For each row of a boolean mask, the first `capacity` indices at which it is true. What is left
/// of a list is undefined.
Tensor list_indices(Encoder& encoder, const Expr& mask, std::int64_t capacity);

}  // namespace gpucompute::detail
