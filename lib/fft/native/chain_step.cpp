#include "fft/native/chain_step.hpp"

#include <cmath>

#include "fft/native/chain.h"
#include "fft/native/source.hpp"

namespace gpucompute::detail::native {
namespace {

class ChainStep final : public NativeStep {
 public:
  ChainStep(Device& device, const Step& step, double first_factor, const Chain& chain,
            const Machine& machine)
      : NativeStep(step),
        chain_(chain),
        chunks_(divide_up(chain.arrays, chain.chunk_arrays)),
        first_factor_(first_factor),
        kernel_(build(device, passes_source(chain.passes, machine))->kernel("transform")),
        first_(load(device, chain.passes[0], machine)),
        second_(load(device, chain.passes[1], machine)) {
    info_.passes = 2;
    info_.is_for_large_batches = true;
  }

  void encode(Encoder& encoder, const Tensor& input, const Tensor& output, double factor) override;

 private:
  Link link(const LoadedPass& loaded, const Tensor& from, const Tensor& to) const {
    const auto lines = loaded.pass.lines() / chain_.arrays * chain_.chunk_arrays;
    return {loaded.arguments_for(from, to), lines, divide_up(lines, loaded.pass.group.lanes)};
  }

  Chain chain_;
  std::int64_t chunks_;
  double first_factor_;
  std::shared_ptr<CompiledKernel> kernel_;
  LoadedPass first_, second_;
};

void ChainStep::encode(Encoder& encoder, const Tensor& input, const Tensor& output, double factor) {
  const auto slots = std::min(chain_.slots, chunks_);
  const auto slot_values = chain_.chunk_arrays * chain_.values_between;
  const auto buffer = first_.pass.output.buffer;
  Tensor between = buffer == Buffer::input ? input : output;
  if (buffer == Buffer::scratch)
    between = encoder.empty({slots * slot_values}, complex_dtype(), "fft");

  const auto first = link(first_, input, between);
  const auto second = link(second_, between, output);
  const auto lead = std::min(std::lround(chain_.lead * static_cast<double>(first.groups_in_chunk)),
                             chunks_ * first.groups_in_chunk);
  const ChainArguments arguments{first, second, chunks_, lead, slots, 2 * slot_values};
  const auto tickets = lead + chunks_ * (first.groups_in_chunk + second.groups_in_chunk);

  const auto counters = encoder.empty({FINISHED_GROUPS + 2 * chunks_}, DType::u32, "fft");
  encoder.zero(counters);
  const auto first_scale = scale_argument(first_factor_);
  const auto second_scale = scale_argument(total_factor(factor));
  auto in_cache = as_output(between);
  in_cache.traffic = Traffic{};
  encoder.launch(kernel_, linear_range(tickets, first_.pass.group.size),
                 std::array{as_input(input), in_cache, as_output(output), as_output(counters),
                            by_value(first_.tables()), by_value(second_.tables()),
                            by_value(arguments), as_value(first_scale), as_value(second_scale)},
                 label_);
  encoder.went_forward();
}

/// With room for the tickets that go past the end.
bool fits_one_launch(const Device& device, const Chain& chain) {
  std::int64_t groups = 0;
  for (const auto& pass : chain.passes)
    groups += pass.lines() / pass.group.lanes + chain.arrays / chain.chunk_arrays;
  return 2 * groups * chain.passes[0].group.size < device.limits().launch_size;
}

}  // namespace

std::shared_ptr<CompiledStep> compile_chain(Device& device, const Step& step, double first_factor,
                                            const Chain& chain, const Machine& machine) {
  if (chain.is_needed && fits_one_launch(device, chain))
    return std::make_shared<ChainStep>(device, step, first_factor, chain, machine);
  device.programs().get(passes_source(chain.passes, machine));
  return nullptr;
}

}  // namespace gpucompute::detail::native
