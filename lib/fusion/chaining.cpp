#include "fusion/chaining.hpp"

#include "expr/rewriter.hpp"
#include "fft/engine.hpp"

namespace gpucompute::detail {
namespace {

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

}  // namespace

std::optional<FusedWork> as_chain(const Device& device, const AxisJob& job, const FusedWork& work) {
  if (!outgrows_cache(device, work.fusion.complex_bytes())) return std::nullopt;
  auto chain = job.neighbour ? with_neighbour(job, work) : work;
  if (!chain) return std::nullopt;
  if (!job.neighbour) chain->fusion.chained = Fusion::Chained::own_passes;
  chain->fusion.chains_through_output = can_pass_through_output(chain->fusion, chain->job);
  return chain;
}

}  // namespace gpucompute::detail
