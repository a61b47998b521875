#include "fft/native/fused_chain.hpp"

#include "fft/native/chain_step.hpp"
#include "fft/native/native_fused_step.hpp"

namespace gpucompute::detail::native {
namespace {

class FusedChain final : public NativeFusedStep {
 public:
  FusedChain(Device& device, const Fusion& fusion, const Chain& chain, const Machine& machine)
      : NativeFusedStep(fusion, machine),
        chain_(chain),
        passes_{load(device, chain.passes[0], machine), load(device, chain.passes[1], machine)} {
    add_to_digest(chain.passes);
    info_.passes = fusion.has_neighbour() ? 1 : 2;
  }

  bool takes(const Device& device, const FusedJob& job) const override {
    return fits_one_launch(device, chain_, arrays_in(job) / step_.outer) &&
           formulas_fit(device, passes_for(job), job);
  }
  FusedTotals encode(Encoder& encoder, const FusedJob& job) override;

 private:
  std::array<Pass, 2> passes_for(const FusedJob& job) const {
    return {chain_.passes[0], pass_for(chain_.passes[1], job)};
  }

  Chain chain_;
  std::array<LoadedPass, 2> passes_;
};

FusedTotals FusedChain::encode(Encoder& encoder, const FusedJob& job) {
  const auto passes = passes_for(job);
  FusedTotals target = target_of(encoder, passes[1], job);
  Tensor input, output;
  if (!fusion_.input.is_formula()) input = *as_tensor(job.input);
  if (!fusion_.output.is_formula() || fusion_.chains_through_output) output = job.out;
  if (fusion_.has_neighbour())
    (fusion_.chained == Fusion::Chained::after_neighbour ? input : output) = job.far_end;
  const std::array scales{scale_of_output(passes[0], false, job),
                          scale_of_output(passes[1], true, job)};
  const ChainLaunch chain(encoder, chain_, passes_,
                          {input, output, arrays_in(job) / step_.outer, complex_dtype(), scales});
  launch(encoder, {passes, 0, job, target, {0, arrays_in(job), 1}}, chain.bindings(),
         [&](const Launcher& one) { one(chain.range()); });
  return target;
}

}  // namespace

std::shared_ptr<FusedStep> make_fused_chain(Device& device, const Fusion& fusion,
                                            const Chain& chain, const Machine& machine) {
  return std::make_shared<FusedChain>(device, fusion, chain, machine);
}

}  // namespace gpucompute::detail::native
