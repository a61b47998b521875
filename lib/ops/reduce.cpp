#include "ops/reduce.hpp"

#include <bit>

#include "codegen/codegen.hpp"
#include "codegen/total.hpp"
#include "expr/reductions.hpp"
#include "expr/typing.hpp"
#include "ops/jobs.h"
#include "ops/map.hpp"

namespace gpucompute::detail {
namespace {

/// The most terms that one accumulator adds in a row, as in NumPy's pairwise sum.
constexpr std::int64_t longest_run = 16;

struct Pass {
  Reduction reduction;  // One that has a kernel.
  Expr terms;
  Dims kept, reduced;  // Axes of `terms`.
  std::int64_t divisor;
  Tensor places = {};  // Of the terms, when they are the winners of an earlier pass.
};

/// A GPU needs several loads in flight for each work-item. A larger formula has them anyway, or
/// waits for its arithmetic.
int chunks_at_once(const Formula& formula, const Loops& loops, const Device& device) {
  const bool is_small = formula.operands.size() <= 3 && formula.instructions.size() <= 6;
  return is_small && loops.lanes() <= 4 && !device.is_cpu() ? 4 : 1;
}

BuildOptions constants_of(const Pass& pass, const Formula& formula, std::size_t kept_loops,
                          int at_once, const Device& device) {
  const DType dtype = pass.terms.dtype();
  BuildOptions options = total_constants(pass.reduction, formula);
  options.constants.emplace("KEPT", static_cast<int>(kept_loops));
  options.constants.emplace("AT_ONCE", Token{std::to_string(at_once)});
  // Left to itself, the assembler saves registers by waiting for each of those loads in turn.
  if (at_once > 1) options.flags = flag_for_resident_groups(device.capabilities(), 3);
  if (adds(pass.reduction) && is_inexact(dtype))
    options.constants.emplace("DIVISOR_TYPE", real_of(dtype));
  return options;
}

/// Strides over all axes, from strides over some of them.
Dims spread(const Dims& strides, const Dims& axes, int rank) {
  Dims all = filled(rank, 0);
  for (int at = 0; at < rank_of(axes); ++at) all[static_cast<int>(axes[at])] = strides[at];
  return all;
}

/// log2 of how many work-items share an output.
int depth_shift(const Device& device, const Loops& loops, bool lanes_are_kept, std::int64_t outputs,
                std::int64_t terms) {
  // Kept lanes need several work-items side by side to read whole cache lines.
  const std::int64_t side_by_side =
      lanes_are_kept ? std::min<std::int64_t>({power_of_two_above(outputs), 32, loops.group() / 2})
                     : 1;
  // On a GPU, long runs leave less to the tree, but a warp should still read side by side.
  const auto run = device.is_cpu() ? 4 : std::clamp<std::int64_t>(terms / 32, 4, longest_run);
  const auto depth = std::min(power_of_two_above(divide_up(terms, run)),
                              loops.group() / std::max<std::int64_t>(side_by_side, 1));
  return std::countr_zero(static_cast<std::uint64_t>(depth));
}

/// `out` is contiguous, has the shape of the kept axes, and overlaps no input.
void run(Encoder& encoder, const Pass& pass, const Tensor& out) {
  auto& device = encoder.device();
  const Dims shape = pass.terms.shape();
  const int rank = rank_of(shape);
  Formula formula(node_of(pass.terms), shape);
  const Dims lead = leading_strides(formula, shape);
  // The output is stored lane by lane, so it is no more than a position to the loops.
  formula.operands[0] =
      position_operand(spread(contiguous_strides(out.shape()), pass.kept, rank), out.offset());
  if (pass.places) {
    formula.operands.push_back(operand_of(pass.places, shape));
  } else if (finds_place(pass.reduction)) {
    formula.operands.push_back(position_operand(
        spread(contiguous_strides(pick(shape, pass.reduced)), pass.reduced, rank)));
  }

  Loops loops(formula, device);
  loops.add(shape, slowest_first(pass.kept, lead));
  const auto kept_loops = loops.rank();
  loops.add(shape, slowest_first(pass.reduced, lead));
  bool lanes_are_kept = false;
  for (const auto axis : slowest_first(axis_range(0, rank), lead)) {
    if (shape[static_cast<int>(axis)] != 1) lanes_are_kept = has(pass.kept, axis);
  }
  loops.set_lanes((lanes_are_kept ? kept_loops : loops.rank()) - 1, device.is_cpu() ? 16 : 256);
  loops.fit_local_memory(total_bytes(pass.reduction, pass.terms.dtype()) *
                         (lanes_are_kept ? loops.lanes() : 1));

  loops.append_key(formula.key);
  formula.key += {static_cast<char>(kept_loops), static_cast<char>(pass.reduction), 'R'};
  const auto kernel = device.programs().kernel(formula.key, [&] {
    return build_elementwise(
        {"reduce", name_of(pass.reduction),
         constants_of(pass, formula, kept_loops, chunks_at_once(formula, loops, device), device)},
        formula, loops, device);
  });

  const auto outputs = loops.count(0, kept_loops);
  const auto terms = loops.count(kept_loops, loops.rank());
  const int shift = depth_shift(device, loops, lanes_are_kept, outputs, terms);
  const auto parts = std::max<std::int64_t>(divide_up(terms, longest_run << shift), 1);
  const auto launch = [&](const Tensor* values, const Tensor* places, std::int64_t divisor) {
    loops.launch(encoder, kernel, parts * divide_up(outputs, loops.group() >> shift),
                 {values, places},
                 raw(ReduceJob{outputs, terms, shift, longest_run, out.size(), divisor}));
  };
  const bool has_places = finds_place(pass.reduction);
  if (parts == 1)
    return launch(has_places ? nullptr : &out, has_places ? &out : nullptr, pass.divisor);

  const auto values = encoder.empty({parts, out.size()}, pass.terms.dtype());
  const auto places = has_places ? encoder.empty(values.shape(), DType::i64) : Tensor();
  formula.operands[0].offset = 0;
  launch(&values, has_places ? &places : nullptr, 1);
  run(encoder, {pass.reduction, values, {1}, {0}, pass.divisor, places}, out.reshape({-1}));
}

}  // namespace

Tensor reduce(Encoder& encoder, Reduction reduction, const Expr& expr, const ReduceOptions& options,
              const Subtotals& earlier) {
  const auto operation = name_of(reduction);
  const Dims shape = expr.shape();
  const auto [kept, reduced, result_shape, count] = axes_of(reduction, shape, options);
  const DType dtype = result_type(reduction, expr.dtype());
  if (options.out) {
    encoder.check_output(options.out, result_shape, options.out.dtype(), operation);
    for_output(cast(arange(0), dtype), options.out.dtype(), operation);
  }

  const DType term = term_type(reduction, expr.dtype());
  encoder.device().require(term, operation);
  const Expr terms = for_one_kernel(encoder, cast(expr, term), operation);
  const Formula formula(node_of(terms), shape);

  const DType stored = finds_place(reduction) ? dtype : terms.dtype();
  const bool writes_out =
      options.out && options.out.dtype() == stored && options.out.is_contiguous() &&
      std::ranges::none_of(formula.operands, [&](const Operand& input) {
        return input.tensor != nullptr && may_overlap(*input.tensor, options.out);
      });
  auto result = writes_out ? options.out : encoder.empty(result_shape, stored, operation);
  if (result.size() != 0) {
    run(encoder,
        {kernel_of(reduction), terms, kept, reduced,
         reduction == Reduction::mean ? earlier.count.value_or(count) : 1, earlier.places},
        result.reshape(pick(shape, kept)));
  }
  if (!options.out) return stored == dtype ? result : eval(encoder, cast(result, dtype));
  assign(encoder, options.out, result, operation);
  return options.out;
}

}  // namespace gpucompute::detail
