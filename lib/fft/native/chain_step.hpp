#pragma once

#include "fft/native/chain.h"
#include "fft/native/chain.hpp"
#include "fft/native/native_step.hpp"

namespace gpucompute::detail::native {

/// One launch of a chain, with its scratch. It clears its counters when it is made.
class ChainLaunch {
 public:
  struct Run {
    const Tensor &input, &output;  // Unset where formulas alone reach them.
    std::int64_t arrays;
    DType dtype;  // Between the passes.
    std::array<std::string, 2> scales;
  };
  ChainLaunch(Encoder& encoder, const Chain& chain, std::span<const LoadedPass> passes, Run run);

  Range range() const { return range_; }
  /// CHAIN_PARAMETERS. They point into this.
  std::array<Binding, 9> bindings() const;

 private:
  std::span<const LoadedPass> passes_;
  Run run_;
  Tensor between_, counters_;
  ChainArguments arguments_{};
  Range range_;
};

bool fits_one_launch(const Device& device, const Chain& chain, std::int64_t arrays);

/// `step` is the one that the second pass ends. Null for a batch that needs no chain. Its program
/// is built even so, because a larger batch must compile nothing.
std::shared_ptr<CompiledStep> compile_chain(Device& device, const Step& step, double first_factor,
                                            const Chain& chain, std::int64_t arrays,
                                            const Machine& machine);

}  // namespace gpucompute::detail::native
