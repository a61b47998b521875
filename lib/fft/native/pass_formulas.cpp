#include "fft/native/pass_formulas.hpp"

#include "codegen/codegen.hpp"
#include "codegen/describe.hpp"
#include "codegen/total.hpp"
#include "fft/native/source.hpp"

namespace gpucompute::detail::native {
namespace {

constexpr std::size_t argument_bytes = 1024;  // What every device takes.

std::vector<FormulaPart> parts_of(std::span<const Pass> passes, const FusedJob& job) {
  std::vector<FormulaPart> parts;
  const auto add = [&](std::string_view name, const Expr& formula, const Tensor* carried) {
    parts.push_back({name, node_of(formula), formula.shape(), carried});
  };
  if (passes.front().input.end.is_formula()) add("before", job.input, nullptr);
  if (passes.back().turns && job.turn) add("between", job.turn->formula, &job.turn->carried);
  if (passes.back().output.end.is_formula()) add("after", job.output.formula, &job.output.carried);
  return parts;
}

bool has_totals(const Pass& pass) { return pass.totals != Fusion::Totals::none; }

std::string_view name_of(const Step& step) {
  if (step.kind == StepKind::c2c) return step.is_inverse ? "ifft" : "fft";
  return step.is_inverse ? "irfft" : "rfft";
}

}  // namespace

PassFormulas::PassFormulas(const Device& device, std::span<const Pass> passes, const FusedJob& job,
                           const Tensor& target)
    : passes_(passes), job_(job), formula_(parts_of(passes, job)), loops_(formula_, device) {
  if (!formula_.fits()) return;
  const Pass& pass = passes.back();
  Dims shape = job.output.formula.shape();
  if (has_totals(pass)) {
    // Totals of arrays lie as the first arrays would, although their own shape is smaller.
    formula_.operands[0] = position_operand(
        contiguous_strides(pass.totals == Fusion::Totals::of_lines ? target.shape() : shape));
    if (finds_place(job.reduction))
      formula_.operands.push_back(position_operand(job.place_strides));
  } else if (pass.output.end.is_formula()) {
    formula_.operands[0] = operand_of(target, shape);
  }
  shape[job.axis] = 2;  // The kernel has the lengths, and this keeps the loop.
  loops_.add(shape, axis_range(0, job.axis));
  outer_loops_ = loops_.rank();
  if (const Dims inner = axis_range(job.axis + 1, rank_of(shape)); product(pick(shape, inner)) > 1)
    loops_.add(shape, inner);
  loops_.add(shape, {job.axis});
  loops_.set_lanes(loops_.rank() - 1, 1, Lanes::one);
}

bool PassFormulas::fits(std::size_t other_bytes) const {
  const auto operands = formula_.operands.size();
  return formula_.fits() &&
         other_bytes + loops_.walk_bytes() + operands * sizeof(cl_mem) <= argument_bytes;
}

std::shared_ptr<CompiledKernel> PassFormulas::kernel(Device& device, const Machine& machine,
                                                     std::string key) const {
  const Reduction reduction = kernel_of(job_.reduction);
  key += formula_.key;
  loops_.append_key(key);
  key += {static_cast<char>(outer_loops_), static_cast<char>(passes_.back().totals),
          static_cast<char>(reduction)};
  return device.programs().kernel(key, [&] {
    auto options =
        has_totals(passes_.back()) ? total_constants(reduction, formula_) : BuildOptions{};
    options.constants.emplace("OUTER_LOOPS", Token{std::to_string(outer_loops_)});
    options.flags = formula_flags(device);
    auto source =
        passes_source(passes_, machine, options, generated_files(formula_, loops_, device));
    source.name += ", fused";
    return device.programs().get(source)->kernel("transform");
  });
}

std::string PassFormulas::name(const Fusion& fusion) const {
  std::vector<std::string_view> steps;
  const auto add_if = [&](bool is_there, std::string_view step) {
    if (is_there) steps.push_back(step);
  };
  const Pass& last = passes_.back();
  add_if(fusion.chained == Fusion::Chained::after_neighbour, name_of(fusion.neighbour));
  add_if(passes_.front().input.end.is_formula(), "before");
  steps.push_back(name_of(last.is_on_way_back ? fusion.way_back() : fusion.step));
  if (last.turns) steps.insert(steps.end(), {"between", name_of(fusion.way_back())});
  add_if(last.output.end.is_formula(), "after");
  add_if(fusion.chained == Fusion::Chained::before_neighbour, name_of(fusion.neighbour));
  const bool is_last = last.output.buffer == Buffer::output;
  return describe(formula_, steps, has_totals(last) ? detail::name_of(job_.reduction) : "",
                  is_last ? job_.output.formula.dtype() : complex_of(job_.input.dtype()));
}

}  // namespace gpucompute::detail::native
