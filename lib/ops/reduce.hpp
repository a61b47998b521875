#pragma once

#include "core/reduction.hpp"
#include "runtime/encoder.hpp"

namespace gpucompute::detail {

Tensor reduce(Encoder& encoder, Reduction reduction, const Expr& expr,
              const ReduceOptions& options = {});

}  // namespace gpucompute::detail
