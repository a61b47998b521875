#include "fft/native/fused_step.hpp"

#include "core/text.hpp"
#include "fft/native/fused.h"
#include "fft/native/pass_formulas.hpp"
#include "fft/native/pass_step.hpp"
#include "fft/native/source.hpp"

namespace gpucompute::detail::native {
namespace {

/// The arrays in one total. More would save little traffic, and round worse.
constexpr std::int64_t most_rounds = 32;
/// For each compute unit, so that the last work-groups leave few of them idle.
constexpr std::int64_t least_groups = 16;

/// All of FUSED_PARAMETERS but the Walk and the formulas' buffers.
constexpr std::size_t frame_argument_bytes =
    5 * sizeof(cl_mem) + sizeof(PassArguments) + 3 * sizeof(cl_double2) + sizeof(FusedArguments);

std::int64_t arrays_in(const FusedJob& job) {
  return product(pick(job.input.shape(), axis_range(0, job.axis)));
}

void bind_tables(Loops::Bindings& bindings, const FusedJob& job) {
  for (const auto& [placeholder, memory] : job.tables) {
    for (auto& binding : bindings) {
      if (binding.tensor != nullptr &&
          &allocation_of(*binding.tensor) == &allocation_of(placeholder))
        binding = by_value(memory());
    }
  }
}

class FusedPasses final : public FusedStep, StepResources {
 public:
  FusedPasses(Device& device, const Fusion& fusion, const Passes& layout, const Machine& machine);

  FftAxisInfo info() const override {
    return {0, step_.length, info_.algorithm, static_cast<int>(passes_.size()), info_.backend};
  }
  std::uint64_t table_bytes() const override { return info_.table_bytes; }
  std::string code_digest() const override { return info_.code_digest; }
  bool takes(const Device& device, const FusedJob& job) const override;
  FusedTotals encode(Encoder& encoder, const FusedJob& job) override;

 private:
  /// The arrays that a launch takes: `count` at once, in each of its rounds.
  struct Arrays {
    std::int64_t first, count, rounds;
  };
  struct Buffers {
    const Tensor &from, &to;  // Unset at an end that is a formula.
    const FusedTotals& target;
  };

  static Pass pass_for(const LoadedPass& loaded, const FusedJob& job);
  FormulaEnd end_of(const Operand& operand, const Step::Lines& lines, std::int64_t first,
                    std::int64_t count) const;
  std::string scale_of_output(const Pass& pass, const FusedJob& job) const;
  FusedTotals make_totals(Encoder& encoder, const FusedJob& job) const;
  void launch(Encoder& encoder, const LoadedPass& loaded, const FusedJob& job,
              const Buffers& buffers, Arrays arrays) const;

  Fusion fusion_;
  Machine machine_;
  std::vector<LoadedPass> passes_;
  std::int64_t scratch_values_;
};

FusedPasses::FusedPasses(Device& device, const Fusion& fusion, const Passes& layout,
                         const Machine& machine)
    : StepResources(fusion.step),
      fusion_(fusion),
      machine_(machine),
      scratch_values_(layout.scratch_values) {
  if (scratch_values_ != 0) arrays_at_once(device, scratch_values_, 1);
  for (const auto& pass : layout.passes) {
    info_.code_digest =
        digest(info_.code_digest + key_of(passes_source({&pass, 1}, machine).manifest).hex);
    passes_.push_back(load(device, pass, machine));
  }
}

Pass FusedPasses::pass_for(const LoadedPass& loaded, const FusedJob& job) {
  Pass pass = loaded.pass;
  if (job.out) pass.totals = Fusion::Totals::none;
  return pass;
}

bool FusedPasses::takes(const Device& device, const FusedJob& job) const {
  const Tensor target =
      job.out ? job.out : placeholder(contiguous_layout(job.output.formula.shape(), DType::u8));
  return std::ranges::all_of(passes_, [&](const LoadedPass& loaded) {
    return !loaded.pass.is_fused() ||
           PassFormulas(device, pass_for(loaded, job), job, target).fits(frame_argument_bytes);
  });
}

FormulaEnd FusedPasses::end_of(const Operand& operand, const Step::Lines& lines, std::int64_t first,
                               std::int64_t count) const {
  return {first, count, operand.placement.step / (operand.is_real() ? 1 : 2) / step_.inner,
          lines.pitch * step_.inner};
}

std::string FusedPasses::scale_of_output(const Pass& pass, const FusedJob& job) const {
  const bool is_last = pass.output.buffer == Buffer::output;
  if (!pass.turns && !pass.is_on_way_back) return scale_argument(is_last ? job.factor : 1);
  const double factor = is_last ? job.factor_back : 1;
  return bytes_of_table({{factor, step_.is_inverse ? factor : -factor}});
}

FusedTotals FusedPasses::make_totals(Encoder& encoder, const FusedJob& job) const {
  const Pass& last = passes_.back().pass;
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

FusedTotals FusedPasses::encode(Encoder& encoder, const FusedJob& job) {
  FusedTotals target = job.out ? FusedTotals{job.out, {}} : make_totals(encoder, job);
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
    for (const auto& loaded : passes_) {
      const Pass& pass = loaded.pass;
      Tensor& to = buffers.at(static_cast<std::size_t>(pass.output.buffer));
      if (!to && pass.output.buffer != Buffer::output)
        to = encoder.empty({arrays.count * scratch_values_}, complex_dtype(), "fft");
      launch(encoder, loaded, job,
             {buffers.at(static_cast<std::size_t>(pass.input.buffer)), to, target}, arrays);
    }
  }
  return target;
}

void FusedPasses::launch(Encoder& encoder, const LoadedPass& loaded, const FusedJob& job,
                         const Buffers& buffers, Arrays arrays) const {
  auto& device = encoder.device();
  const Pass pass = pass_for(loaded, job);
  const auto scale = scale_of_output(pass, job);
  if (!pass.is_fused()) {
    const auto kernel =
        device.programs().get(passes_source({&pass, 1}, machine_))->kernel("transform");
    return launch_pass(encoder, loaded, kernel, machine_,
                       {buffers.from, buffers.to, arrays.count, scale, label_});
  }
  const auto& [values, places] = buffers.target;
  const PassFormulas formulas(device, pass, job, values);
  const auto kernel = formulas.kernel(
      device, machine_, fmt::format("{}{}", info_.code_digest, &loaded - passes_.data()));
  auto arguments = loaded.arguments_for(buffers.from, buffers.to);
  arguments.counts[pass.array_axis] = arrays.count;
  const FusedArguments fused{
      .input = end_of(pass.input, step_.input(), 0, job.input.shape()[job.axis]),
      .output = end_of(pass.output, fusion_.last_step().output(), job.first,
                       job.output.formula.shape()[job.axis]),
      .inner = step_.inner,
      .arrays = arrays_in(job),
      .first_array = arrays.first,
      .rounds = arrays.rounds,
      .array_step = arrays.count};
  const auto scale_of_turn = scale_argument(job.factor);
  const Tensor none;
  const bool stores = pass.output.end.is_formula();
  Loops::Bindings bindings;
  for (const auto& binding :
       {as_input(buffers.from), as_output(buffers.to), by_value(loaded.tables()),
        by_value(arguments), as_value(scale), as_value(scale_of_turn),
        as_output(stores ? values : none), as_output(stores ? places : none)})
    bindings.push_back(binding);
  Loops::Words words;
  formulas.loops().bind(bindings, words, raw(fused));
  bind_tables(bindings, job);
  const auto name = fmt::format("{} {}x{}x{}: {}", pass.is_only ? "fused" : "fused pass of",
                                arrays_in(job), step_.length, step_.inner, formulas.name(fusion_));
  for_each_launch(encoder, pass, machine_, arguments,
                  [&](const Range& range) { encoder.launch(kernel, range, bindings, name); });
}

}  // namespace

std::shared_ptr<FusedStep> make_fused_step(Device& device, const Fusion& fusion,
                                           const Passes& layout, const Machine& machine) {
  return std::make_shared<FusedPasses>(device, fusion, layout, machine);
}

}  // namespace gpucompute::detail::native
