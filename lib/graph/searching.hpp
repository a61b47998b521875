// The Queue's members that find elements.
#pragma once

#include "graph/evaluator.hpp"

namespace gpucompute::detail {

TopK top_k(const Evaluator& evaluator, const Expr& x, std::int64_t k, int axis);
std::vector<Tensor> nonzero(const Evaluator& evaluator, const Expr& x);
Tensor extract(const Evaluator& evaluator, const Expr& condition, const Expr& x);

}  // namespace gpucompute::detail
