// Cuts an expression into kernels: first its sources, and then what is left.
#pragma once

#include "fusion/transformer.hpp"

namespace gpucompute::detail {

/// `out` has been checked, and has the expression's shape and dtype.
void cut_into_kernels(PlanBuilder& builder, Transformer& transformer, const Expr& expr,
                      const Tensor& out);

}  // namespace gpucompute::detail
