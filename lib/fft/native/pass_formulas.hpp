// The host's half of kernels/fft/native/formulas.cl.
#pragma once

#include "codegen/loops.hpp"
#include "fft/native/passes.hpp"

namespace gpucompute::detail::native {

/// Those of a job's formulas that one kernel computes, in its one or two passes. Points into all
/// that it is made from.
class PassFormulas {
 public:
  /// `target` takes what the last pass stores through a formula, if it does: the values, or the
  /// totals.
  PassFormulas(const Device& device, std::span<const Pass> passes, const FusedJob& job,
               const Tensor& target);

  /// Nothing else is valid unless the formulas fit a kernel beside this many bytes of arguments.
  bool fits(std::size_t other_bytes) const;
  const Loops& loops() const { return loops_; }

  /// `key` must tell the passes from all others.
  std::shared_ptr<CompiledKernel> kernel(Device& device, const Machine& machine,
                                         std::string key) const;
  /// Such as "ifft(fft(x0) * x1) -> c64, with x1: c64".
  std::string name(const Fusion& fusion) const;

 private:
  std::span<const Pass> passes_;
  const FusedJob& job_;
  Formula formula_;
  Loops loops_;
  std::size_t outer_loops_ = 0;
};

}  // namespace gpucompute::detail::native
