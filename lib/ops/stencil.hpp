// Sums over a window that slides along several axes, in tiles that local memory holds.
#pragma once

#include "expr/node.hpp"
#include "runtime/encoder.hpp"

namespace gpucompute::detail {

/// As Operation::stencil. The formulas have one rank, and no sources.
struct Stencil {
  Expr values, taps;
  Dims axes;  // Two or more, in order. The others broadcast.
};

/// Whether one kernel could store its sums, which have this shape. It can if both are tensors.
bool fits_a_kernel(const Stencil& stencil, const Dims& shape);

/// Stores a formula of the sums, which loads them from the placeholder `sums`. Of its operands only
/// the formula's may overlap `out`, as the same view. False, and no command, if that is too much
/// for one kernel.
bool try_stencil(Encoder& encoder, const Stencil& stencil, const Expr& formula, const Tensor& sums,
                 const Tensor& out);

}  // namespace gpucompute::detail
