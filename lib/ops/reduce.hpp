#pragma once

#include "runtime/stream.hpp"

namespace gpucompute::detail {

enum class Reduction { sum, mean, min, max, argmin, argmax };

Tensor reduce(Stream& stream, Reduction reduction, const Expr& expr,
              const ReduceOptions& options = {});

}  // namespace gpucompute::detail
