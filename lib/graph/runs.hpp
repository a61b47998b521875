// The Queue's members that find runs of equal values, and that make them.
#pragma once

#include "graph/evaluator.hpp"

namespace gpucompute::detail {

Unique unique(const Evaluator& evaluator, const Expr& x);
Tensor repeat(const Evaluator& evaluator, const Expr& x, const Expr& counts, int axis);

}  // namespace gpucompute::detail
