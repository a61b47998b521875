#include "fft/planner.hpp"

#include "core/key_builder.hpp"
#include "fft/plan/schedule.hpp"
#include "ops/map.hpp"

namespace gpucompute::detail {

/// The tensors and scalars of a call, in the order of its plan's slots.
class FftPlanner::Slots {
 public:
  Slots(const Stream& stream, const FftCall& call) {
    if (const auto* tensor = as_tensor(call.x)) {
      tensors_.push_back(tensor);
    } else {
      formula_.emplace(node_of(call.x), node_of(call.x).shape);
      if (!are_known()) return;
      for (const auto& operand : formula_->operands) {
        if (operand.tensor != nullptr) tensors_.push_back(operand.tensor);
      }
    }
    if (call.out) tensors_.push_back(&call.out);
    for (const auto* tensor : tensors_) stream.check_input(*tensor, call.name());
  }

  /// Not of an input that is too large for one kernel. Its plan has the tensors built in.
  bool are_known() const { return !formula_ || formula_->fits(); }
  PlanArguments arguments() const {
    return formula_ ? PlanArguments{tensors_, formula_->scalar_words} : PlanArguments{tensors_};
  }
  PlanBuilder builder(Device& device) const {
    return formula_ ? PlanBuilder(device, tensors_, formula_->scalar_sources)
                    : PlanBuilder(device, tensors_);
  }

  /// All that planning may learn of the input and of the memory behind the slots.
  void add_to(KeyBuilder& key, const Expr& input) const {
    key.add(formula_.has_value(), static_cast<std::uint8_t>(tensors_.size()));
    if (formula_) {
      key.add(formula_->key, node_of(input).shape);
      for (const auto& operand : std::span(formula_->operands).subspan(1)) {
        key.add(operand.offset, operand.strides);
        if (operand.kind == OperandKind::pointer) key.add(layout_of(*operand.tensor));
      }
    } else {
      key.add(layout_of(*tensors_[0]));
    }
    for (const auto* tensor : tensors_) {
      const auto& memory = allocation_of(*tensor);
      const auto* first_to_share = std::ranges::find(
          tensors_, &memory, [](const Tensor* other) { return &allocation_of(*other); });
      key.add(static_cast<std::uint8_t>(first_to_share - tensors_.begin()),
              static_cast<std::uint8_t>(memory.misalignment()));
    }
  }

 private:
  std::optional<Formula> formula_;  // None for an input that is just a tensor.
  InlineVector<const Tensor*, max_operands + 1> tensors_;
};

Tensor FftPlanner::run(Stream& stream, const FftCall& call) {
  const Slots slots(stream, call);
  auto result = find_or_build(stream, call, slots)->commands.run(stream, slots.arguments());
  if (call.out) return call.out;
  return result;
}

std::shared_ptr<const FftPlan> FftPlanner::plan(Stream& stream, const FftCall& call) {
  return find_or_build(stream, call, Slots(stream, call));
}

FftInfo FftPlanner::explain(Stream& stream, const FftCall& call) {
  const auto planned = plan(stream, call);
  const FftRequest request(call);
  FftInfo info{{}, planned->commands.scratch_bytes()};
  for (int at = 0; at < rank_of(request.axes); ++at) {
    auto& axis = info.axes.emplace_back(FftAxisInfo{static_cast<int>(request.axes[at]),
                                                    request.lengths[at], FftAlgorithm::none, 0});
    const auto step = std::ranges::find(planned->steps, axis.axis, &PlannedStep::axis);
    if (step == planned->steps.end()) continue;
    const StepInfo& running = (step->joined ? step->joined : step->compiled)->info();
    axis.algorithm = running.algorithm;
    axis.backend = running.backend;
    axis.passes = step->joined ? 1 : running.passes;
  }
  return info;
}

void FftPlanner::warm(Stream& stream, const FftCall& call) {
  PlanBuilder builder(stream.device());  // Without slots, the call's tensors are temporaries too.
  const auto planned = build(stream, call, builder);
  if (stream.device().capabilities().compiles_at_launch) planned.commands.run(stream);
}

std::shared_ptr<const FftPlan> FftPlanner::find_or_build(Stream& stream, const FftCall& call,
                                                         const Slots& slots) {
  KeyBuilder key;
  if (slots.are_known()) {
    key.add(call.transform, call.kind, call.default_axes, call.norm, call.backend, call.on_wrong,
            call.axes, call.sizes, static_cast<std::uint32_t>(call.tuning.size()));
    for (const auto& [name, value] : call.tuning) key.add(name, value);
    slots.add_to(key, call.x);
    if (call.out) key.add(layout_of(call.out));
    if (auto known = plans_.find(key.bytes())) return known;
  }
  auto builder = slots.builder(stream.device());
  auto built = std::make_shared<const FftPlan>(build(stream, call, builder));
  if (slots.are_known() && built->commands.is_reusable()) plans_.offer(key.bytes(), built);
  return built;
}

FftPlan FftPlanner::build(Stream& stream, const FftCall& call, PlanBuilder& builder) {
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
      step += 2;
    } else {
      (step++)->compiled->encode(builder, first.input, first.output, first.factor);
    }
  }
  return {builder.finish(call.out ? Tensor() : schedule.result), std::move(steps)};
}

}  // namespace gpucompute::detail
