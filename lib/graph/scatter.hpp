#pragma once

#include "graph/evaluator.hpp"

namespace gpucompute::detail {

/// Queue::scatter.
void scatter(const Evaluator& evaluator, const Tensor& out, const Expr& indices, const Expr& values,
             const ScatterOptions& options);

}  // namespace gpucompute::detail
