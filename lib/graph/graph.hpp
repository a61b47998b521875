// Runs any expression: first its sources, each with kernels of its own, and then what is left.
#pragma once

#include "runtime/encoder.hpp"

namespace gpucompute::detail {

/// Computes the sources, and gives an elementwise expression that reads their results.
Expr resolve(Encoder& encoder, const Expr& expr);

/// As eval() and assign() of ops/map.hpp. A source that is all of the expression needs no copy.
Tensor compute(Encoder& encoder, const Expr& expr);
void compute_into(Encoder& encoder, const Tensor& out, const Expr& expr);

}  // namespace gpucompute::detail
