#pragma once

#include "codegen/loops.hpp"

namespace gpucompute::detail {

/// What goes around a formula.
struct Frame {
  std::string_view kernel;          // "map" or "reduce", in the file of that name.
  std::string_view reduction = {};  // For people.
  BuildOptions options = {};
};

/// Builds the frame around a generated operands.cl and formula.cl. Throws Unsupported if the
/// formula needs doubles that the device lacks.
std::shared_ptr<CompiledKernel> build_elementwise(Frame frame, const Formula& formula,
                                                  const Loops& loops, Device& device);

/// The ending of the names of this type's functions in kernels/codegen/ops_*.cl.
std::string function_suffix(DType dtype);

}  // namespace gpucompute::detail
