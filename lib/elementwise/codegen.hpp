#pragma once

#include "elementwise/loops.hpp"

namespace gpucompute::detail {

/// `file` (map.cl or reduce.cl) around a generated operands.cl and formula.cl. Throws Unsupported
/// if the formula needs doubles that the device lacks.
ProgramSource elementwise_source(const std::string& file, const Formula& formula,
                                 const Loops& loops, const Device& device, BuildOptions options);

/// The ending of the names of this type's functions in kernels/ops_*.cl.
std::string function_suffix(DType dtype);

}  // namespace gpucompute::detail
