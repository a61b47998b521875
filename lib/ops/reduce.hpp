#pragma once

#include "core/reduction.hpp"
#include "runtime/encoder.hpp"

namespace gpucompute::detail {

/// For terms that another kernel has begun to reduce.
struct Subtotals {
  Tensor places = {};                      // Of each, for argmin and argmax.
  std::optional<std::int64_t> count = {};  // Of the original terms of a result.
};

Tensor reduce(Encoder& encoder, Reduction reduction, const Expr& expr,
              const ReduceOptions& options = {}, const Subtotals& earlier = {});

}  // namespace gpucompute::detail
