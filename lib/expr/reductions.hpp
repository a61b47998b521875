// The shapes and types of reductions, for the nodes of a formula and for the Queue's members alike.
#pragma once

#include "expr/node.hpp"

namespace gpucompute::detail {

struct ReducedAxes {
  /// Throws InvalidArgument.
  ReducedAxes(const Dims& shape, const ReduceOptions& options, std::string_view operation);

  Dims kept, reduced;  // Both in rising order.
  Dims result_shape;
  std::int64_t count;  // Of the terms of each result.
};

/// Also throws if the reduction needs an element, and there is none.
ReducedAxes axes_of(Reduction reduction, const Dims& shape, const ReduceOptions& options);
DType result_type(Reduction reduction, DType input);
/// What the terms are cast to.
DType term_type(Reduction reduction, DType input);

/// As a node. `out` must be unset.
Expr reduction_of(Reduction reduction, const Expr& x, const ReduceOptions& options);
void refuse_out(const ReduceOptions& options, std::string_view operation);

}  // namespace gpucompute::detail
