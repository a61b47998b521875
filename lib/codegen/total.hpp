// The host's half of kernels/codegen/total.cl.
#pragma once

#include "codegen/formula.hpp"
#include "program/source.hpp"

namespace gpucompute::detail {

/// The reduction whose kernel does the job.
inline Reduction kernel_of(Reduction reduction) {
  switch (reduction) {
    case Reduction::mean: return Reduction::sum;
    case Reduction::any: return Reduction::max;
    case Reduction::all: return Reduction::prod;
    default: return reduction;
  }
}

/// Of a reduction that has a kernel. The formula's last operand numbers the terms, if it needs
/// that.
inline BuildOptions total_constants(Reduction reduction, const Formula& formula) {
  const char* extreme = seeks_minimum(reduction) ? "MIN" : "MAX";
  const char* total = adds(reduction) ? "SUM" : "PRODUCT";
  BuildOptions options{.constants = {{"REDUCTION", Token{picks(reduction) ? extreme : total}}}};
  if (finds_place(reduction))
    options.constants.emplace("PLACE", Token{std::to_string(formula.operands.size() - 1)});
  return options;
}

/// A Total with a place is aligned as a long is.
inline std::int64_t total_bytes(Reduction reduction, DType terms) {
  return finds_place(reduction) ? 2 * std::max<std::int64_t>(item_bytes(terms), 8)
                                : item_bytes(terms);
}

}  // namespace gpucompute::detail
