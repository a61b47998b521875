#include "fft/native/chain_step.hpp"

#include <cmath>

#include "fft/native/source.hpp"

namespace gpucompute::detail::native {
namespace {

class ChainStep final : public NativeStep {
 public:
  ChainStep(Device& device, const Step& step, double first_factor, const Chain& chain,
            std::int64_t arrays, const Machine& machine)
      : NativeStep(step),
        chain_(chain),
        arrays_(arrays),
        first_factor_(first_factor),
        kernel_(build(device, passes_source(chain.passes, machine))->kernel("transform")),
        passes_{load(device, chain.passes[0], machine), load(device, chain.passes[1], machine)} {
    info_.passes = 2;
    info_.is_for_large_batches = true;
  }

  void encode(Encoder& encoder, const Tensor& input, const Tensor& output, double factor) override {
    const std::array scales{scale_argument(first_factor_), scale_argument(total_factor(factor))};
    const ChainLaunch launch(encoder, chain_, passes_,
                             {input, output, arrays_, complex_dtype(), scales});
    encoder.launch(kernel_, launch.range(), launch.bindings(), label_);
  }

 private:
  Chain chain_;
  std::int64_t arrays_;
  double first_factor_;
  std::shared_ptr<CompiledKernel> kernel_;
  std::array<LoadedPass, 2> passes_;
};

}  // namespace

ChainLaunch::ChainLaunch(Encoder& encoder, const Chain& chain, std::span<const LoadedPass> passes,
                         Run run)
    : passes_(passes), run_(std::move(run)) {
  const auto chunks = divide_up(run_.arrays, chain.chunk_arrays);
  const auto slots = std::min(chain.slots, chunks);
  const auto slot_values = chain.chunk_arrays * chain.values_between;
  const auto buffer = chain.passes[0].output.buffer;
  between_ = buffer == Buffer::input ? run_.input : run_.output;
  if (buffer == Buffer::scratch) between_ = encoder.empty({slots * slot_values}, run_.dtype, "fft");

  const auto link = [&](const LoadedPass& loaded, const Tensor& from, const Tensor& to) {
    const auto lines = loaded.pass.lines() * chain.chunk_arrays;
    Link result{loaded.arguments_for(from, to), lines, divide_up(lines, loaded.pass.group.lanes)};
    result.pass.counts[OUTER_AXIS] *= run_.arrays;
    result.pass.lines.stop *= run_.arrays;
    return result;
  };
  const auto first = link(passes[0], run_.input, between_);
  const auto second = link(passes[1], between_, run_.output);
  const auto lead = std::min(std::lround(chain.lead * static_cast<double>(first.groups_in_chunk)),
                             chunks * first.groups_in_chunk);
  arguments_ = {first, second, chunks, lead, slots, 2 * slot_values};
  range_ = linear_range(lead + chunks * (first.groups_in_chunk + second.groups_in_chunk),
                        chain.passes[0].group.size);
  counters_ = encoder.empty({FINISHED_GROUPS + 2 * chunks}, DType::u32, "fft");
  encoder.zero(counters_);
  encoder.went_forward();
}

std::array<Binding, 9> ChainLaunch::bindings() const {
  auto in_cache = as_output(between_);
  in_cache.traffic = Traffic{};
  return {as_input(run_.input),          in_cache,
          as_output(run_.output),        as_output(counters_),
          by_value(passes_[0].tables()), by_value(passes_[1].tables()),
          by_value(arguments_),          as_value(run_.scales[0]),
          as_value(run_.scales[1])};
}

// With room for the tickets that go past the end.
bool fits_one_launch(const Device& device, const Chain& chain, std::int64_t arrays) {
  std::int64_t groups = 0;
  for (const auto& pass : chain.passes)
    groups += arrays * pass.lines() / pass.group.lanes + arrays / chain.chunk_arrays;
  return 2 * groups * chain.passes[0].group.size < device.limits().launch_size;
}

std::shared_ptr<CompiledStep> compile_chain(Device& device, const Step& step, double first_factor,
                                            const Chain& chain, std::int64_t arrays,
                                            const Machine& machine) {
  if (outgrows_cache(device, arrays * chain.values_between * machine.value_bytes) &&
      fits_one_launch(device, chain, arrays))
    return std::make_shared<ChainStep>(device, step, first_factor, chain, arrays, machine);
  device.programs().get(passes_source(chain.passes, machine));
  return nullptr;
}

}  // namespace gpucompute::detail::native
