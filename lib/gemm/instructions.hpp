// Which matrix instructions a kernel may use on this driver.
#pragma once

#include <functional>
#include <variant>

#include "gemm/engine.hpp"

namespace gpucompute::detail {

/// Remembers, for each kind of kernel, the newest instructions that build and give a known answer.
class TrustedInstructions {
 public:
  using Check = std::function<bool(MatrixInstructions)>;

  /// `kind` tells the dtype's kernels apart. Throws Declined if no instructions pass.
  MatrixInstructions find(const Device& device, DType dtype, const Check& are_right, int kind = 0);

 private:
  /// The instructions, or why there are none.
  using Found = std::variant<MatrixInstructions, std::string>;

  static Found search(const Device& device, DType dtype, const Check& are_right);

  LruCache<std::shared_ptr<const Found>> found_{64};
};

/// One of the kernels that include gemm/pipeline.cl.
ProgramSource pipelined_source(const std::string& file, BuildOptions options,
                               MatrixInstructions instructions);

}  // namespace gpucompute::detail
