#pragma once

#include "runtime/encoder.hpp"

namespace gpucompute::detail {

enum class Reduction { sum, mean, min, max, argmin, argmax };

Tensor reduce(Encoder& encoder, Reduction reduction, const Expr& expr,
              const ReduceOptions& options = {});

}  // namespace gpucompute::detail
