#include "fft/native/native_fused_step.hpp"

#include "core/text.hpp"
#include "fft/native/source.hpp"

namespace gpucompute::detail::native {
namespace {

/// The arrays in one total. More would save little traffic, and round worse.
constexpr std::int64_t most_rounds = 32;
/// For each compute unit, so that the last work-groups leave few of them idle.
constexpr std::int64_t least_groups = 16;

/// All of a single pass's parameters but the Walk and the formulas' buffers. A chain has more, but
/// only runs on drivers that take several times the least.
constexpr std::size_t frame_argument_bytes =
    5 * sizeof(cl_mem) + sizeof(PassArguments) + 3 * sizeof(cl_double2) + sizeof(FusedArguments);

void bind_tables(Loops::Bindings& bindings, const FusedJob& job) {
  for (const auto& [placeholder, memory] : job.tables) {
    for (auto& binding : bindings) {
      if (binding.tensor != nullptr &&
          &allocation_of(*binding.tensor) == &allocation_of(placeholder))
        binding = by_value(memory());
    }
  }
}

}  // namespace

std::int64_t NativeFusedStep::arrays_in(const FusedJob& job) {
  return product(pick(job.input.shape(), axis_range(0, job.axis)));
}

Pass NativeFusedStep::pass_for(Pass pass, const FusedJob& job) {
  if (job.out) pass.totals = Fusion::Totals::none;
  return pass;
}

void NativeFusedStep::add_to_digest(std::span<const Pass> kernel) {
  info_.code_digest =
      digest(info_.code_digest + key_of(passes_source(kernel, machine_).manifest).hex);
}

bool NativeFusedStep::formulas_fit(const Device& device, std::span<const Pass> kernel,
                                   const FusedJob& job) const {
  const Tensor target =
      job.out ? job.out : placeholder(contiguous_layout(job.output.formula.shape(), DType::u8));
  return PassFormulas(device, kernel, job, target).fits(frame_argument_bytes);
}

FormulaEnd NativeFusedStep::end_of(const Operand& operand, const Step::Lines& lines,
                                   std::int64_t first, std::int64_t count) const {
  return {first, count, operand.placement.step / (operand.is_real() ? 1 : 2) / step_.inner,
          lines.pitch * step_.inner};
}

std::string NativeFusedStep::scale_of_output(const Pass& pass, bool is_last,
                                             const FusedJob& job) const {
  if (!pass.turns && !pass.is_on_way_back) return scale_argument(is_last ? job.factor : 1);
  const double factor = is_last ? job.factor_back : 1;
  return bytes_of_table({{factor, step_.is_inverse ? factor : -factor}});
}

FusedTotals NativeFusedStep::target_of(Encoder& encoder, const Pass& last,
                                       const FusedJob& job) const {
  if (job.out) return {job.out, {}};
  Dims shape = job.output.formula.shape();
  if (fusion_.totals == Fusion::Totals::of_lines) {
    shape[job.axis] = last.writers() * end_of(last.output, {}, 0, 0).step;
  } else {
    const auto terms = product(pick(shape, axis_range(0, job.reduced_axes)));
    const auto groups = arrays_in(job) * step_.inner / last.group.lanes;
    const auto rounds = std::clamp(groups / (least_groups * encoder.device().info().compute_units),
                                   1L, most_rounds);
    shape = replaced(shape, 0, job.reduced_axes,
                     with(filled(job.reduced_axes, 1), 0, divide_up(terms, rounds)));
  }
  return {encoder.empty(shape, job.output.formula.dtype(), "fft"),
          finds_place(job.reduction) ? encoder.empty(shape, DType::i64, "fft") : Tensor()};
}

void NativeFusedStep::launch(Encoder& encoder, const Kernel& kernel,
                             std::span<const Binding> others,
                             const std::function<void(const Launcher&)>& each_launch) const {
  auto& device = encoder.device();
  const FusedJob& job = kernel.job;
  const Pass &first = kernel.passes.front(), &last = kernel.passes.back();
  const PassFormulas formulas(device, kernel.passes, job, kernel.target.values);
  const auto compiled =
      formulas.kernel(device, machine_, fmt::format("{}{}", info_.code_digest, kernel.number));
  const FusedArguments fused{
      .input = end_of(first.input, step_.input(), 0, job.input.shape()[job.axis]),
      .output = end_of(last.output, fusion_.last_step().output(), job.first,
                       job.output.formula.shape()[job.axis]),
      .inner = step_.inner,
      .arrays = arrays_in(job),
      .first_array = kernel.arrays.first,
      .rounds = kernel.arrays.rounds,
      .array_step = kernel.arrays.count};
  const auto scale_of_turn = scale_argument(job.factor);
  const FusedTotals none;
  const FusedTotals& stored = last.output.end.is_formula() ? kernel.target : none;
  Loops::Bindings bindings;
  for (const auto& binding : others) bindings.push_back(binding);
  for (const auto& binding :
       {as_value(scale_of_turn), as_output(stored.values), as_output(stored.places)})
    bindings.push_back(binding);
  Loops::Words words;
  formulas.loops().bind(bindings, words, raw(fused));
  bind_tables(bindings, job);
  const bool is_whole = first.input.buffer == Buffer::input && last.output.buffer == Buffer::output;
  const auto name =
      !job.label.empty()
          ? std::string(job.label)
          : fmt::format("{} {}x{}x{}: {}", is_whole ? "fused" : "fused pass of", arrays_in(job),
                        step_.length, step_.inner, formulas.name(fusion_));
  each_launch([&](const Range& range) { encoder.launch(compiled, range, bindings, name); });
}

}  // namespace gpucompute::detail::native
