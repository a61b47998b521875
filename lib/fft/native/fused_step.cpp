#include "fft/native/fused_step.hpp"

#include "fft/native/native_fused_step.hpp"
#include "fft/native/pass_step.hpp"
#include "fft/native/source.hpp"

namespace gpucompute::detail::native {
namespace {

class FusedPasses final : public NativeFusedStep {
 public:
  FusedPasses(Device& device, const Fusion& fusion, const Passes& layout, const Machine& machine);

  bool takes(const Device& device, const FusedJob& job) const override;
  FusedTotals encode(Encoder& encoder, const FusedJob& job) override;

 private:
  struct Buffers {
    const Tensor &from, &to;  // Unset at an end that is a formula.
    const FusedTotals& target;
  };
  void run_pass(Encoder& encoder, std::size_t number, const FusedJob& job, const Buffers& buffers,
                Arrays arrays) const;

  std::vector<LoadedPass> passes_;
  std::int64_t scratch_values_;
};

FusedPasses::FusedPasses(Device& device, const Fusion& fusion, const Passes& layout,
                         const Machine& machine)
    : NativeFusedStep(fusion, machine), scratch_values_(layout.scratch_values) {
  if (scratch_values_ != 0) arrays_at_once(device, scratch_values_, 1);
  for (const auto& pass : layout.passes) {
    add_to_digest({&pass, 1});
    passes_.push_back(load(device, pass, machine));
    ++info_.passes;
  }
}

bool FusedPasses::takes(const Device& device, const FusedJob& job) const {
  return std::ranges::all_of(passes_, [&](const LoadedPass& loaded) {
    return !loaded.pass.is_fused() ||
           formulas_fit(device, std::array{pass_for(loaded.pass, job)}, job);
  });
}

FusedTotals FusedPasses::encode(Encoder& encoder, const FusedJob& job) {
  FusedTotals target = target_of(encoder, passes_.back().pass, job);
  const auto all = arrays_in(job);
  auto at_once = product(pick(target.values.shape(), axis_range(0, job.axis)));
  const auto rounds = divide_up(all, at_once);
  if (scratch_values_ != 0) at_once = arrays_at_once(encoder.device(), scratch_values_, all);

  for (std::int64_t first = 0; first < all; first += at_once * rounds) {
    const Arrays arrays{first, std::min(at_once, all - first), rounds};
    std::array<Tensor, 4> buffers;
    if (!fusion_.input.is_formula())
      buffers[0] = arrays_of(*as_tensor(job.input), step_.input(), first, arrays.count);
    if (!fusion_.output.is_formula())
      buffers[1] = arrays_of(job.out, fusion_.last_step().output(), first, arrays.count);
    for (std::size_t number = 0; number < passes_.size(); ++number) {
      const Pass& pass = passes_[number].pass;
      Tensor& to = buffers.at(static_cast<std::size_t>(pass.output.buffer));
      if (!to && pass.output.buffer != Buffer::output)
        to = encoder.empty({arrays.count * scratch_values_}, complex_dtype(), "fft");
      run_pass(encoder, number, job,
               {buffers.at(static_cast<std::size_t>(pass.input.buffer)), to, target}, arrays);
    }
  }
  return target;
}

void FusedPasses::run_pass(Encoder& encoder, std::size_t number, const FusedJob& job,
                           const Buffers& buffers, Arrays arrays) const {
  const LoadedPass& loaded = passes_[number];
  const Pass pass = pass_for(loaded.pass, job);
  const auto scale = scale_of_output(pass, number + 1 == passes_.size(), job);
  if (!pass.is_fused()) {
    const auto program = encoder.device().programs().get(passes_source({&pass, 1}, machine_));
    Step batch = step_;
    batch.outer = arrays_in(job);
    const auto label = job.label.empty() ? to_string(batch) : std::string(job.label);
    return launch_pass(encoder, loaded, program->kernel("transform"), machine_,
                       {buffers.from, buffers.to, arrays.count, scale, label});
  }
  auto arguments = loaded.arguments_for(buffers.from, buffers.to);
  arguments.counts[pass.array_axis] = arrays.count;
  launch(encoder, {{&pass, 1}, number, job, buffers.target, arrays},
         std::array{as_input(buffers.from), as_output(buffers.to), by_value(loaded.tables()),
                    by_value(arguments), as_value(scale)},
         [&](const Launcher& one) { for_each_launch(encoder, pass, machine_, arguments, one); });
}

}  // namespace

std::shared_ptr<FusedStep> make_fused_step(Device& device, const Fusion& fusion,
                                           const Passes& layout, const Machine& machine) {
  return std::make_shared<FusedPasses>(device, fusion, layout, machine);
}

}  // namespace gpucompute::detail::native
