// Sums over a window that slides along two axes, in tiles that local memory holds.
#pragma once

#include "expr/node.hpp"
#include "runtime/encoder.hpp"

namespace gpucompute::detail {

/// As Operation::stencil. No formula has sources.
struct Stencil {
  Expr values, taps;
  int row_axis, column_axis;
};

/// Stores a formula of the sums, which loads them from the placeholder `sums`. Of its operands only
/// the formula's may overlap `out`, as the same view. False, and no command, if that is too much
/// for one kernel.
bool try_stencil(Encoder& encoder, const Stencil& stencil, const Expr& formula, const Tensor& sums,
                 const Tensor& out);

}  // namespace gpucompute::detail
