#include "fusion/transformer.hpp"

#include "expr/reindex.hpp"
#include "fft/plan/schedule.hpp"
#include "fusion/hoist.hpp"
#include "ops/map.hpp"

namespace gpucompute::detail {
namespace {

/// What a transform takes, after cropping and padding, and what it gives.
struct Outline {
  Outline(const TransformSpec& spec, const Expr& input) {
    const Tensor no_out;
    const FftCall call(spec, input, no_out);
    const FftRequest request(call);
    name = call.name();
    input_shape = request.input_shape;
    output_shape = request.output_shape;
    dtype = request.output_dtype;
  }
  std::string_view name;
  Dims input_shape, output_shape;
  DType dtype;
};

Dims complex_axes(const TransformSpec& spec) {
  return spec.has_real_axis() ? without(spec.axes, rank_of(spec.axes) - 1) : spec.axes;
}
TransformSpec only(const TransformSpec& spec, std::int64_t axis) {
  return spec.part([&](std::int64_t other) { return other == axis; });
}
TransformSpec all_but(const TransformSpec& spec, std::int64_t axis) {
  return spec.part([&](std::int64_t other) { return other != axis; });
}

/// Where a formula meets the transform, the fastest axis suits it best.
std::int64_t first_axis(const TransformSpec& spec) {
  return spec.kind == StepKind::r2c ? spec.axes[-1] : std::ranges::max(complex_axes(spec));
}
std::int64_t last_axis(const TransformSpec& spec) {
  return spec.kind == StepKind::c2r ? spec.axes[-1] : std::ranges::max(complex_axes(spec));
}

/// The axes to transform first. The two fastest are kept for the end that has a formula, where they
/// may share a launch.
TransformSpec first_part(const TransformSpec& spec, bool reads_formula) {
  const auto end = reads_formula ? first_axis(spec) : last_axis(spec);
  const auto others = all_but(spec, end);
  if (others.axes.size() == 1 || (!reads_formula && others.has_real_axis()))
    return reads_formula ? only(spec, end) : others;
  const auto next = std::ranges::max(complex_axes(others));
  return spec.part(
      [&](std::int64_t axis) { return (axis == end || axis == next) == reads_formula; });
}

/// The part of an input that the sink depends on, along all axes but `spared`.
Expr needed_part(Expr input, const TransformSpec& spec, const Dims& taken_shape, const Sink& sink,
                 int spared = -1) {
  for (int axis = 0; axis < rank_of(taken_shape); ++axis) {
    const bool is_transformed = has(spec.axes, axis);
    const auto start = is_transformed ? 0 : sink.start[axis];
    const auto count = (is_transformed ? taken_shape : sink.shape())[axis];
    if (axis != spared && count < input.shape()[axis])
      input = sliced(input, axis, start, start + count);
  }
  return input;
}

bool takes_it_whole(const Sink& sink, const TransformSpec& spec, const Expr& input) {
  return sink.is_copy() && sink.shape() == Outline(spec, input).output_shape;
}

/// After `needed_part`, the box starts at 0 on the other axes.
void forget_other_starts(Sink& sink, const TransformSpec& spec) {
  for (int axis = 0; axis < rank_of(sink.start); ++axis) {
    if (!has(spec.axes, axis)) sink.start[axis] = 0;
  }
}

}  // namespace

std::optional<int> axis_of_round_trip(const TransformSpec& there, const TransformSpec& back) {
  if (!there.may_fuse() || !back.may_fuse() || there.is_inverse() == back.is_inverse() ||
      there.kind == StepKind::c2r || back.kind == StepKind::r2c)
    return std::nullopt;
  if (there.has_real_axis() && back.has_real_axis() && there.axes.size() == 1 &&
      there.axes == back.axes && there.lengths == back.lengths)
    return static_cast<int>(there.axes[0]);
  // The slowest, so that the other passes, which may have formulas too, go along memory.
  std::optional<int> slowest;
  for (const auto axis : complex_axes(there)) {
    if (has(complex_axes(back), axis) && there.length_of(axis) > 1 &&
        there.length_of(axis) == back.length_of(axis) && (!slowest || axis < *slowest))
      slowest = static_cast<int>(axis);
  }
  return slowest;
}

void Transformer::run(TransformSpec spec, Expr input, Sink sink) {
  const Outline outline(spec, input);
  stream_.device().require(outline.dtype, outline.name);
  if (fusing_ == Fusing::off || !spec.may_fuse() || product(input.shape()) == 0 ||
      product(spec.lengths) == 1)
    return run_unfused(spec, input, sink);
  input = needed_part(input, spec, outline.input_shape, sink);
  forget_other_starts(sink, spec);
  spec = spec.part([&](std::int64_t axis) {
    return spec.length_of(axis) > 1 || !has(complex_axes(spec), axis);
  });

  if (takes_it_whole(sink, spec, input) && is_direct({spec, input, sink.out}))
    return run_unfused(spec, input, sink);
  if (spec.axes.size() == 1) return run_axis({spec, input, sink});

  const bool reads_formula = !is_direct({spec, input, Tensor()});
  const auto part = first_part(spec, reads_formula);
  const auto rest = spec.part([&](std::int64_t axis) { return !has(part.axes, axis); });
  const Sink between = on_the_way(part, input, complex_of(outline.dtype), sink);
  if (spec.axes.size() > 2) {
    run(part, input, between);
    run(rest, between.out, sink);
  } else if (reads_formula) {
    run_axis({part, input, between, {}, AxisJob::Neighbour{rest, between.out, sink, false}});
  } else {
    run_axis({rest, between.out, sink, {}, AxisJob::Neighbour{part, input, between, true}});
  }
}

void Transformer::run_round_trip(const TransformSpec& there, Expr input, AxisJob::WayBack back,
                                 Sink sink) {
  const int axis = axis_of_round_trip(there, back.spec).value_or(0);
  const Outline outline(there, input);
  stream_.device().require(outline.dtype, outline.name);
  std::optional<AxisJob::Neighbour> lead;
  if (there.axes.size() > 1) {
    const auto others = all_but(there, axis);
    input = sliced(input, axis, 0, outline.input_shape[axis]);
    const Tensor between = temporary(Outline(others, input).output_shape, outline.dtype, input);
    lead = {others, input, copy_into(between), true};
    input = between;
  }
  const Dims taken_shape = Outline(back.spec, back.turn.formula).input_shape;
  input = needed_part(sliced(input, axis, 0, outline.input_shape[axis]), back.spec, taken_shape,
                      sink, axis);
  back.turn.formula = needed_part(back.turn.formula, back.spec, taken_shape, sink, axis);
  forget_other_starts(sink, back.spec);
  if (back.spec.axes.size() == 1) return run_axis({only(there, axis), input, sink, back, lead});

  const auto rest = all_but(back.spec, axis);
  back.spec = only(back.spec, axis);
  const Sink between = on_the_way(back.spec, input, outline.dtype, sink);
  run_axis({only(there, axis), input, between, back, lead});
  run(rest, between.out, sink);
}

Sink Transformer::on_the_way(const TransformSpec& part, const Expr& input, DType dtype,
                             Sink& sink) {
  Dims shape = input.shape(), start = filled(rank_of(shape), 0);
  for (const auto number : part.axes) {
    const auto axis = static_cast<int>(number);
    shape[axis] = sink.shape()[axis];
    start[axis] = std::exchange(sink.start[axis], 0);
  }
  const bool fits_out = sink.is_copy() && sink.shape() == shape && sink.out.dtype() == dtype &&
                        sink.out.is_contiguous();
  return copy_into(fits_out ? sink.out : temporary(shape, dtype, input), start);
}

Tensor Transformer::temporary(const Dims& shape, DType dtype, const Expr& input) {
  const auto* read = as_tensor(input);
  for (const auto& earlier : temporaries_) {
    if (read != nullptr && is_same_view(earlier, *read) && read->shape() == shape &&
        read->dtype() == dtype)
      return earlier;
  }
  return temporaries_.emplace_back(builder_.empty(shape, dtype, "fft"));
}

/// What does not fit one fused step is cut off, from the end.
void Transformer::run_axis(AxisJob job) {
  Sink& sink = job.sink;
  job.input = hoist_repeated_work(builder_, job.input);
  sink.sequel.formula = hoist_repeated_work(builder_, sink.sequel.formula);
  if (job.back) job.back->turn.formula = hoist_repeated_work(builder_, job.back->turn.formula);
  const bool has_hazard = job.has_hazard();
  if (fusing_ == Fusing::on && !has_hazard && product(job.input.shape()) != 0) {
    const auto axes = try_fused(stream_, planner_.steps(), builder_, job);
    axes_.insert(axes_.end(), axes.begin(), axes.end());
    if (!axes.empty()) return;
  }
  if (job.neighbour) return run_apart(job);
  // A plain transform has its own ways around an overlap, which often need no copy.
  if (!job.back && takes_it_whole(sink, job.spec, job.input))
    return run_unfused(job.spec, job.input, sink);
  if (has_hazard || sink.reducing) return run_through_memory(job);
  if (job.back) return run_each_way(job.spec, job.input, *job.back, sink);
  run_unfused(job.spec, job.input, sink);
}

void Transformer::run_apart(AxisJob job) {
  const auto [spec, input, sink, goes_first] = *std::exchange(job.neighbour, std::nullopt);
  if (!goes_first) run_axis(job);
  run(spec, input, sink);
  if (goes_first) run_axis(job);
}

void Transformer::run_through_memory(AxisJob job) {
  const Tensor values = builder_.empty(job.sink.shape(), job.sink.sequel.formula.dtype(), "fft");
  Sink rest = copy_into(values);
  rest.out = std::exchange(job.sink.out, values);
  rest.reducing = std::exchange(job.sink.reducing, std::nullopt);
  run_axis(job);
  rest.drain(builder_, values);
}

void Transformer::run_each_way(const TransformSpec& there, const Expr& input,
                               const AxisJob::WayBack& back, const Sink& sink) {
  const Outline outline(there, input);
  const Tensor spectrum = temporary(outline.output_shape, outline.dtype, input);
  run(there, input, copy_into(spectrum));
  run(back.spec, reading(back.turn, spectrum), sink);
}

void Transformer::run_unfused(const TransformSpec& spec, const Expr& input, const Sink& sink) {
  const bool is_whole = takes_it_whole(sink, spec, input);
  auto [result, steps] =
      planner_.encode(stream_, {spec, input, is_whole ? sink.out : Tensor()}, builder_);
  for (const auto& step : steps) {
    const StepInfo& running = (step.joined ? step.joined : step.compiled)->info();
    axes_.push_back({step.axis, step.step.length, running.algorithm,
                     step.joined ? 1 : running.passes, running.backend});
  }
  if (is_whole) return;
  for (int axis = 0; axis < rank_of(sink.start); ++axis)
    result = result.slice(axis, sink.start[axis], sink.start[axis] + sink.shape()[axis]);
  sink.drain(builder_, result);
}

}  // namespace gpucompute::detail
