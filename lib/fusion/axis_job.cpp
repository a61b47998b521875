#include "fusion/axis_job.hpp"

#include <cmath>

#include "codegen/loops.hpp"
#include "codegen/total.hpp"
#include "expr/rewriter.hpp"
#include "fft/plan/schedule.hpp"
#include "ops/reduce.hpp"

namespace gpucompute::detail {
namespace {

using Reach = Fusion::Reach;
using Totals = Fusion::Totals;

/// Shorter transforms have no stage to put a formula in.
constexpr std::int64_t shortest_length = 4;

double factor_of(const TransformSpec& spec) {
  const auto length = static_cast<double>(spec.lengths[0]);
  if (spec.norm == Norm::ortho) return 1 / std::sqrt(length);
  return spec.norm == (spec.is_inverse() ? Norm::backward : Norm::forward) ? 1 / length : 1;
}

bool is_dense(const Tensor& tensor) {
  return tensor.is_contiguous() && (is_complex(tensor.dtype()) || starts_at_a_pair(tensor));
}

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

Step step_along(const TransformSpec& spec, const Dims& shape, int axis, bool is_double) {
  return {.outer = product(pick(shape, axis_range(0, axis))),
          .length = spec.lengths[0],
          .inner = product(pick(shape, axis_range(axis + 1, rank_of(shape)))),
          .kind = spec.kind,
          .is_double = is_double,
          .is_inverse = spec.is_inverse(),
          .is_in_place = false};
}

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

struct FusedWork {
  Fusion fusion;
  FusedJob job;
};

/// Nothing unless it is a plain step between two dense tensors, one of which is the fused step's
/// end.
std::optional<FusedWork> with_neighbour(AxisJob job, FusedWork work) {
  auto& [fusion, fused] = work;
  const auto [spec, input, sink, goes_first] = *std::exchange(job.neighbour, std::nullopt);
  const auto* from = as_tensor(input);
  if (spec.axes.size() > 1 || from == nullptr || !is_dense(*from) || !sink.is_copy() ||
      !is_dense(sink.out))
    return std::nullopt;
  const auto axis = static_cast<int>(spec.axes[0]);
  const Step step = step_along(spec, from->shape(), axis, fusion.step.is_double);
  const auto is_whole = [&](const Tensor& end, const Step::Lines& lines) {
    return end.dtype() == lines.dtype && end.shape() == with(from->shape(), axis, lines.length);
  };
  if (!is_whole(*from, step.input()) || !is_whole(sink.out, step.output()) ||
      (spec.has_real_axis() && step.inner != 1))
    return std::nullopt;
  if (goes_first) {
    if (fusion.input.is_formula() || !is_same_view(*as_tensor(job.input), sink.out))
      return std::nullopt;
    job.input = input;
  } else {
    if (fusion.output.is_formula() || !is_same_view(job.sink.out, *from)) return std::nullopt;
    job.sink.out = sink.out;
  }
  fusion.chained =
      goes_first ? Fusion::Chained::after_neighbour : Fusion::Chained::before_neighbour;
  fusion.neighbour = step;
  fused.far_end = goes_first ? *from : sink.out;
  fused.factor *= factor_of(spec);
  return job.has_hazard() ? std::nullopt : std::optional(work);
}

/// It must be laid out as what lies between the passes, and be read by nothing after the first, or
/// by nothing at all if that one transposes.
bool can_pass_through_output(const Fusion& chain, const FusedJob& fused) {
  if (chain.chained == Fusion::Chained::before_neighbour)
    return chain.neighbour.kind == StepKind::c2c;
  const auto reads_output = [&](const Expr& formula) { return may_read(formula, fused.out); };
  return fused.out && fused.out.is_contiguous() && !chain.output.has_window &&
         chain.step.kind == StepKind::c2c && fused.out.dtype() == chain.step.output().dtype &&
         !reads_output(fused.output.formula) &&
         !(fused.turn && reads_output(fused.turn->formula)) &&
         (chain.has_neighbour() || !reads_output(fused.input));
}

/// Null if there is none for these formulas.
std::shared_ptr<FusedStep> find_step(Stream& stream, StepCache& steps, const Fusion& fusion,
                                     const FusedJob& fused) {
  if (fusion.chained != Fusion::Chained::no &&
      !outgrows_cache(stream.device(), fusion.complex_bytes()))
    return nullptr;
  auto step = steps.fuse(stream, fusion);
  return step && step->takes(stream.device(), fused) ? step : nullptr;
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
  FusedJob fused = arrange(job, arranged, step);
  const Fusion fusion = fusion_of(job, fused, step, arranged.totals);
  if (!fusion.turns && !fusion.input.is_formula() && !fusion.output.is_formula()) return {};
  Fusion chain = fusion;
  chain.chained = Fusion::Chained::own_passes;
  if (job.neighbour) {
    const auto both = std::ranges::is_sorted(arranged.order) ? with_neighbour(job, {fusion, fused})
                                                             : std::nullopt;
    if (!both) return {};
    std::tie(chain, fused) = std::tie(both->fusion, both->job);
  }
  chain.chains_through_output = can_pass_through_output(chain, fused);
  auto compiled = find_step(stream, steps, chain, fused);
  if (!compiled && !job.neighbour) compiled = find_step(stream, steps, fusion, fused);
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
