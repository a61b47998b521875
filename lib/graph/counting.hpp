// The Queue's members that count values.
#pragma once

#include "graph/evaluator.hpp"

namespace gpucompute::detail {

Tensor histogram(const Evaluator& evaluator, const Expr& x, std::int64_t bins, double low,
                 double high);
Tensor bincount(const Evaluator& evaluator, const Expr& x, std::int64_t min_length);

}  // namespace gpucompute::detail
