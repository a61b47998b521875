#pragma once

#include "codegen/loops.hpp"

namespace gpucompute::detail {

/// What goes around a formula.
struct Frame {
  std::string_view kernel;          // In the file of that name under kernels/ops/.
  std::string_view reduction = {};  // For people.
  BuildOptions options = {};
  std::string description = {};  // In place of the formula's own.
};

/// operands.cl, and formula.cl or formulas.cl. Throws Unsupported if the formula needs doubles that
/// the device lacks.
std::vector<SourceFile> generated_files(const Formula& formula, const Loops& loops,
                                        const Device& device);
/// What a program with those files must be built with.
std::string formula_flags(const Device& device);

/// Builds the frame around them.
std::shared_ptr<CompiledKernel> build_elementwise(Frame frame, const Formula& formula,
                                                  const Loops& loops, Device& device);

/// The constants of a kernel, each with its text.
using Macros = std::vector<std::pair<std::string_view, std::string>>;

/// The same kernel from memory, if it has been built. `purpose` is for people.
std::shared_ptr<CompiledKernel> find_elementwise(std::string_view kernel, std::string_view purpose,
                                                 const Macros& macros, const Formula& formula,
                                                 const Loops& loops, Device& device);
/// Likewise for a kernel under kernels/ops/ that takes no formula.
std::shared_ptr<CompiledKernel> find_kernel(const std::string& kernel, const Macros& macros,
                                            Device& device, const std::string& flags = {});

}  // namespace gpucompute::detail
