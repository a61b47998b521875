#include "fft/native/pass_step.hpp"

#include <cmath>

#include "fft/native/source.hpp"

namespace gpucompute::detail::native {
namespace {

constexpr double least_ahead = 0.13;  // Of the cache.
constexpr double most_ahead = 0.2;

/// Work-groups go through the arrays in order, so memory is fetched in order too, far enough ahead
/// to hide its latency and not so far that the cache drops it again. A pass that crosses its
/// arrays needs each whole at once.
Prefetch prefetch_for(const Pass& pass, const PassArguments& arguments, const Machine& machine) {
  const auto& [arrays, middle, lanes] = arguments.counts;
  const auto array = arguments.input.strides[OUTER_AXIS];
  const auto cached_values = machine.cache_bytes / machine.value_bytes;
  const auto cache = static_cast<double>(2 * cached_values);
  const double ahead = std::max(least_ahead * cache, static_cast<double>(array) + cache / 32);
  if (ahead > most_ahead * cache || static_cast<double>(arrays * array) < cache / 2) return {};
  const auto start = arguments.input.offset;
  return {.first = start + std::llround(arguments.goes_backward != 0 ? -ahead : ahead),
          .share = divide_up(array * pass.group.lanes, middle * lanes),
          .start = start,
          .stop = start + arrays * array};
}

class PassStep final : public NativeStep {
 public:
  PassStep(Device& device, const Step& step, const Passes& layout, const Machine& machine);
  void encode(Encoder& encoder, const Tensor& input, const Tensor& output, double factor) override;

 private:
  struct CompiledPass : LoadedPass {
    std::shared_ptr<CompiledKernel> kernel;
  };

  Machine machine_;
  std::vector<CompiledPass> passes_;
  std::int64_t scratch_values_;
  std::int64_t arrays_at_once_ = step_.outer;
};

PassStep::PassStep(Device& device, const Step& step, const Passes& layout, const Machine& machine)
    : NativeStep(step), machine_(machine), scratch_values_(layout.scratch_values) {
  if (scratch_values_ != 0) arrays_at_once_ = arrays_at_once(device, scratch_values_, step_.outer);
  for (const auto& pass : layout.passes) {
    const auto program = build(device, passes_source({&pass, 1}, machine));
    passes_.push_back({load(device, pass, machine), program->kernel("transform")});
    ++info_.passes;
  }
}

void PassStep::encode(Encoder& encoder, const Tensor& input, const Tensor& output, double factor) {
  for (std::int64_t first = 0; first < step_.outer; first += arrays_at_once_) {
    const auto arrays = std::min(arrays_at_once_, step_.outer - first);
    std::array<Tensor, 4> buffers{arrays_of(input, step_.input(), first, arrays),
                                  arrays_of(output, step_.output(), first, arrays)};
    for (const auto& compiled : passes_) {
      const Pass& pass = compiled.pass;
      Tensor& to = buffers.at(static_cast<std::size_t>(pass.output.buffer));
      if (!to) to = encoder.empty({arrays * scratch_values_}, complex_dtype(), "fft");
      launch_pass(
          encoder, compiled, compiled.kernel, machine_,
          {buffers.at(static_cast<std::size_t>(pass.input.buffer)), to, arrays,
           scale_argument(&compiled == &passes_.back() ? total_factor(factor) : 1), label_});
    }
  }
}

}  // namespace

void for_each_launch(Encoder& encoder, const Pass& pass, const Machine& machine,
                     PassArguments& arguments, const std::function<void(const Range&)>& launch) {
  const Device& device = encoder.device();
  const GroupShape& group = pass.group;
  const auto [outer, middle, lanes] = arguments.counts;
  if (machine.has_vectors()) {
    arguments.groups_of_lanes = outer * middle * divide_up(lanes * arguments.bundle, group.lanes);
    // A work-item takes a stretch of them. Several for each core keep the cores evenly busy.
    const std::int64_t items = 32L * device.info().compute_units;
    return launch(linear_range(std::min(arguments.groups_of_lanes, items), 1));
  }
  const auto most = (device.limits().launch_size - 1) / group.size;
  auto& [first, stop] = arguments.lines;
  arguments.goes_backward = encoder.next_direction() == Direction::backward ? 1 : 0;
  arguments.prefetch = prefetch_for(pass, arguments, machine);
  for (stop = outer * middle * lanes; first < stop; first += most * group.lanes) {
    launch(linear_range(std::min(divide_up(stop - first, group.lanes), most), group.size));
    arguments.prefetch.first += most * arguments.prefetch.share;
  }
}

void launch_pass(Encoder& encoder, const LoadedPass& loaded,
                 const std::shared_ptr<CompiledKernel>& kernel, const Machine& machine,
                 const PassRun& run) {
  auto arguments = loaded.arguments_for(run.from, run.to);
  arguments.counts[loaded.pass.array_axis] = run.arrays;
  // The GPU's frame then takes it as its input, and null as its output.
  const bool has_one_buffer =
      !machine.has_vectors() && &allocation_of(run.from) == &allocation_of(run.to);
  const std::array bindings{
      has_one_buffer ? as_input_and_output(run.from, run.to) : as_input(run.from),
      has_one_buffer ? Binding{Binding::Role::output} : as_output(run.to),
      by_value(loaded.tables()), by_value(arguments), as_value(run.scale)};
  for_each_launch(encoder, loaded.pass, machine, arguments,
                  [&](const Range& range) { encoder.launch(kernel, range, bindings, run.label); });
}

std::shared_ptr<CompiledStep> compile_passes(Device& device, const Step& step, const Passes& layout,
                                             const Machine& machine) {
  return std::make_shared<PassStep>(device, step, layout, machine);
}

}  // namespace gpucompute::detail::native
