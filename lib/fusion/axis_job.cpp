#include "fusion/axis_job.hpp"

#include "codegen/loops.hpp"
#include "codegen/total.hpp"
#include "fusion/chaining.hpp"
#include "ops/reduce.hpp"

namespace gpucompute::detail {
namespace {

using Reach = Fusion::Reach;
using Totals = Fusion::Totals;

/// Shorter transforms have no stage to put a formula in.
constexpr std::int64_t shortest_length = 4;

Reach reach_of(const Dims& shape, const Dims& strides, int axis) {
  for (int other = 0; other < rank_of(shape); ++other) {
    if (shape[other] > 1 && std::abs(strides[other]) < std::abs(strides[axis]))
      return Reach::across;
  }
  return Reach::along;
}

/// Of the operand that moves the most memory. Without one of the formula's size, such as where it
/// gathers, memory most likely lies in C order.
Dims strides_to_follow(const Expr& formula) {
  const Dims shape = formula.shape();
  const Dims strides = leading_strides(Formula(node_of(formula), shape), shape);
  for (int axis = 0; axis < rank_of(shape); ++axis) {
    if (shape[axis] > 1 && strides[axis] == 0) return contiguous_strides(shape);
  }
  return strides;
}

/// The job's axes as the step takes them, and how far it can take the reduction.
struct Arrangement {
  explicit Arrangement(const AxisJob& job) {
    const auto* tensor = as_tensor(job.input);
    order = tensor != nullptr ? memory_order(layout_of(*tensor))
                              : axis_range(0, rank_of(job.input.shape()));
    const auto transformed = job.spec.axes[0];
    axis = static_cast<int>(std::ranges::find(order, transformed) - order.begin());
    if (job.spec.has_real_axis()) {
      order = concatenate(without(order, axis), {transformed});
      axis = rank_of(order) - 1;
    }
    if (job.sink.reducing) arrange_totals(job.sink.reducing->axes);
  }

  void arrange_totals(const Dims& reduced) {
    if (has(reduced, order[axis])) {
      totals = Totals::of_lines;
      return;
    }
    for (int at = 0; at < axis; ++at) {
      if (!has(reduced, order[at])) continue;
      order = replaced(without(order, at), reduced_axes, reduced_axes, {order[at]});
      ++reduced_axes;
      totals = Totals::of_arrays;
    }
  }

  Dims order;
  int axis;
  Totals totals = Totals::none;
  int reduced_axes = 0;
};

/// Places count in C order over the reduced axes.
Dims place_strides(const Sink& sink) {
  Dims strides = filled(rank_of(sink.start), 0);
  const Dims axes = sink.reducing ? sink.reducing->axes : Dims{};
  const Dims among_them = contiguous_strides(pick(sink.shape(), axes));
  for (int at = 0; at < rank_of(axes); ++at) strides[static_cast<int>(axes[at])] = among_them[at];
  return strides;
}

FusedJob arrange(const AxisJob& job, const Arrangement& arranged, const Step& step) {
  const Sink& sink = job.sink;
  const Dims& order = arranged.order;
  FusedJob fused{.axis = arranged.axis,
                 .input = cast(job.input, step.input().dtype).transpose(order),
                 .factor = factor_of(job.spec),
                 .output = {sink.sequel.carried, sink.sequel.formula.transpose(order)},
                 .first = sink.start[static_cast<int>(job.spec.axes[0])],
                 .place_strides = pick(place_strides(sink), order),
                 .reduced_axes = arranged.reduced_axes};
  if (job.back) {
    const auto& [carried, formula] = job.back->turn;
    fused.turn = Sequel{carried, cast(formula, carried.dtype()).transpose(order)};
    fused.factor_back = factor_of(job.back->spec);
  }
  if (sink.reducing) {
    fused.reduction = sink.reducing->reduction;
  } else {
    fused.out = sink.out.transpose(order);
  }
  return fused;
}

Fusion fusion_of(const AxisJob& job, const FusedJob& fused, const Step& step, Totals totals) {
  Fusion fusion{.step = step, .turns = job.back.has_value(), .totals = totals};
  auto& input = fusion.input;
  input.has_window = fused.input.shape()[fused.axis] < step.input().length;
  const auto* tensor = as_tensor(fused.input);
  if (tensor == nullptr || !is_dense(*tensor) || input.has_window || totals == Totals::of_arrays)
    input.reach = reach_of(job.input.shape(), strides_to_follow(job.input),
                           static_cast<int>(job.spec.axes[0]));

  auto& output = fusion.output;
  const Expr& result = fused.output.formula;
  output.has_window = result.shape()[fused.axis] < fusion.last_step().output().length;
  if (totals != Totals::none) {
    output.reach = step.inner == 1 ? Reach::along : Reach::across;
  } else if (!job.sink.is_copy() || !is_dense(fused.out) || output.has_window) {
    output.reach = reach_of(result.shape(), fused.out.strides(), fused.axis);
  }
  if (totals == Totals::of_arrays)
    fusion.total_bytes = static_cast<std::uint8_t>(total_bytes(fused.reduction, result.dtype()));
  return fusion;
}

void finish_reduction(Encoder& encoder, const Sink& sink, const Reducing& reducing,
                      const FusedTotals& totals, const Dims& order) {
  Dims back = order;
  for (int at = 0; at < rank_of(order); ++at) back[static_cast<int>(order[at])] = at;
  reduce(encoder, reducing.reduction, totals.values.transpose(back),
         {.axes = reducing.axes, .keepdims = true, .out = sink.out},
         {totals.places ? totals.places.transpose(back) : Tensor(),
          product(pick(sink.shape(), reducing.axes))});
}

}  // namespace

bool AxisJob::has_hazard() const {
  return sink.might_overwrite(input) || sink.might_overwrite(sink.sequel.formula) ||
         (back && sink.might_overwrite(back->turn.formula));
}

std::vector<FftAxisInfo> try_fused(Stream& stream, StepCache& steps, Encoder& encoder,
                                   const AxisJob& job) {
  const Arrangement arranged(job);
  if (job.spec.lengths[0] < shortest_length ||
      (job.sink.reducing && arranged.totals == Totals::none))
    return {};
  const Step step = step_along(job.spec, pick(job.input.shape(), arranged.order), arranged.axis,
                               is_double(job.sink.sequel.carried.dtype()));
  FusedWork work{{}, arrange(job, arranged, step)};
  const Fusion& fusion = work.fusion = fusion_of(job, work.job, step, arranged.totals);
  if (!fusion.turns && !fusion.input.is_formula() && !fusion.output.is_formula()) return {};
  const auto find_step = [&](const FusedWork& wanted) {
    const auto found = steps.fuse(stream, wanted.fusion);
    return found && found->takes(stream.device(), wanted.job) ? found : nullptr;
  };
  const bool may_chain = !job.neighbour || std::ranges::is_sorted(arranged.order);
  const auto chain = may_chain ? as_chain(stream.device(), job, work) : std::nullopt;
  auto compiled = chain ? find_step(*chain) : nullptr;
  const FusedJob& fused = compiled && chain ? chain->job : work.job;
  if (!compiled && !job.neighbour) compiled = find_step(work);
  if (!compiled) return {};

  encoder.keep(compiled);
  const auto totals = compiled->encode(encoder, fused);
  if (job.sink.reducing)
    finish_reduction(encoder, job.sink, *job.sink.reducing, totals, arranged.order);
  std::vector axes{compiled->info()};
  axes[0].axis = static_cast<int>(job.spec.axes[0]);
  if (const auto& other = job.neighbour) {
    FftAxisInfo info = axes[0];
    info.axis = static_cast<int>(other->spec.axes[0]);
    info.length = other->spec.lengths[0];
    axes.insert(other->goes_first ? axes.begin() : axes.end(), info);
  }
  return axes;
}

}  // namespace gpucompute::detail
