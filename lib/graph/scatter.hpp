#pragma once

#include "runtime/encoder.hpp"

namespace gpucompute::detail {

/// Queue::scatter.
void scatter(Encoder& encoder, const Tensor& out, const Expr& indices, const Expr& values,
             const ScatterOptions& options);

}  // namespace gpucompute::detail
