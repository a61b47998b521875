#include "fft/planner.hpp"

#include "core/key_builder.hpp"
#include "fft/plan/schedule.hpp"
#include "ops/map.hpp"

namespace gpucompute::detail {

/// The tensors of a call, in the order of its plan's slots, and the key of that plan.
class FftPlanner::Slots {
 public:
  Slots(const Stream& stream, const FftCall& call)
      : tensors_{as_tensor(call.x), &call.out}, count_(call.out ? 2 : 1) {
    key_.add(call.transform, call.kind, call.default_axes, call.norm, call.backend, call.on_wrong,
             call.axes, call.sizes, static_cast<std::uint32_t>(call.tuning.size()));
    for (const auto& [name, value] : call.tuning) key_.add(name, value);
    for (const auto* tensor : tensors()) {
      stream.check_input(*tensor, call.name());
      const auto& memory = allocation_of(*tensor);
      key_.add(layout_of(*tensor), &memory == &allocation_of(*tensors_[0]),
               static_cast<std::uint8_t>(memory.misalignment()));
    }
  }

  std::span<const Tensor* const> tensors() const { return {tensors_.data(), count_}; }
  std::string_view key() const { return key_.bytes(); }
  Tensor run(Stream& stream, const FftPlan& plan) const {
    auto result = plan.commands.run(stream, {tensors()});
    if (count_ == 2) return *tensors_[1];
    return result;
  }

 private:
  std::array<const Tensor*, 2> tensors_;
  std::size_t count_;
  KeyBuilder key_;
};

Tensor FftPlanner::run(Stream& stream, const FftCall& call) {
  return Slots(stream, call).run(stream, *plan(stream, call));
}

Tensor FftPlanner::run_unless_fusing_gains(Stream& stream, const FftCall& call) {
  const Slots slots(stream, call);
  if (const auto known = plans_.find(slots.key())) return slots.run(stream, *known);
  const FftRequest request(call);
  if (call.out)
    stream.check_output(call.out, request.output_shape, request.output_dtype, call.name());
  if (request.spec().may_fuse() && !is_direct(call)) return {};
  return slots.run(stream, *build(stream, call, slots));
}

std::shared_ptr<const FftPlan> FftPlanner::plan(Stream& stream, const FftCall& call) {
  const Slots slots(stream, call);
  auto known = plans_.find(slots.key());
  return known ? known : build(stream, call, slots);
}

void FftPlanner::warm(Stream& stream, const FftCall& call) {
  PlanBuilder builder(stream.device());  // Without slots, the call's tensors are temporaries too.
  encode(stream, call, builder);
  const Plan planned = builder.finish();
  if (stream.device().capabilities().compiles_at_launch) planned.run(stream);
}

std::shared_ptr<const FftPlan> FftPlanner::build(Stream& stream, const FftCall& call,
                                                 const Slots& slots) {
  PlanBuilder builder(stream.device(), slots.tensors());
  auto [result, steps] = encode(stream, call, builder);
  auto built = std::make_shared<const FftPlan>(
      FftPlan{builder.finish(call.out ? Tensor() : result), std::move(steps)});
  plans_.offer(slots.key(), built);
  return built;
}

FftPlanner::Encoded FftPlanner::encode(Stream& stream, const FftCall& call, PlanBuilder& builder) {
  const FftRequest request(call);
  stream.device().require(request.input_dtype, call.name());
  if (call.out)
    stream.check_output(call.out, request.output_shape, request.output_dtype, call.name());
  const FftEngine& vkfft = *engines().back();  // A call's tuning is in its terms.
  vkfft.check_settings(stream, call.tuning, call.name(), call.on_wrong);

  const auto compile = [&](int axis, const Step& step) {
    const int later_axes = rank_of(request.output_shape) - 1 - axis;
    return steps_.get(stream, step, call, vkfft.settings_for_axis(call.tuning, later_axes));
  };
  const auto schedule = make_schedule(
      request, [&](int axis, const Step& step) { return compile(axis, step)->info().traits; });
  std::vector<PlannedStep> steps;
  for (const auto& stage : schedule.stages) {
    if (const auto* along = std::get_if<AxisTransform>(&stage))
      steps.push_back({along->axis, along->step, compile(along->axis, along->step)});
  }

  auto step = steps.begin();
  for (auto stage = schedule.stages.begin(); stage != schedule.stages.end(); ++stage) {
    if (const auto* assignment = std::get_if<Assignment>(&*stage)) {
      assign(builder, assignment->out, assignment->value, call.name());
      continue;
    }
    const auto& first = std::get<AxisTransform>(*stage);
    if (first.may_join_next)
      step[0].joined = step[1].joined = steps_.join(stream, step[0], step[1], call.backend);
    if (step->joined) {
      const auto& second = std::get<AxisTransform>(*++stage);
      step->joined->encode(builder, first.input, second.output, second.factor);
      builder.keep(step->joined);
      step += 2;
    } else {
      builder.keep(step->compiled);
      (step++)->compiled->encode(builder, first.input, first.output, first.factor);
    }
  }
  return {schedule.result, std::move(steps)};
}

}  // namespace gpucompute::detail
