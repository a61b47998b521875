#pragma once

#include "fft/native/native_step.hpp"

namespace gpucompute::detail::native {

/// Completes the arguments for each launch that the pass takes, and calls `launch`.
void for_each_launch(Encoder& encoder, const Pass& pass, const Machine& machine,
                     PassArguments& arguments, const std::function<void(const Range&)>& launch);

struct PassRun {
  const Tensor &from, &to;
  std::int64_t arrays;
  std::string scale;
  std::string_view label;
};
void launch_pass(Encoder& encoder, const LoadedPass& loaded,
                 const std::shared_ptr<CompiledKernel>& kernel, const Machine& machine,
                 const PassRun& run);

/// A step as one kernel for each of its passes.
std::shared_ptr<CompiledStep> compile_passes(Device& device, const Step& step, const Passes& layout,
                                             const Machine& machine);

}  // namespace gpucompute::detail::native
