#include "ops/map.hpp"

#include <bit>

#include "codegen/codegen.hpp"
#include "expr/typing.hpp"
#include "ops/jobs.h"

namespace gpucompute::detail {
namespace {

constexpr int map_group = 256;

/// Whether a work-item might overwrite what another has yet to read.
bool is_hazard(const Operand& input, const Tensor& out) {
  if (input.tensor == nullptr || !may_overlap(*input.tensor, out)) return false;
  const auto& target = layout_of(out);
  return input.kind == OperandKind::pointer ||
         !same_elements({input.dtype, target.shape, input.strides, input.offset}, target);
}

/// A loop other than the last along which some input lies closer together than along the last.
std::optional<std::size_t> crossing_loop(const Formula& formula, const Loops& loops) {
  const auto last = loops.rank() - 1;
  for (std::size_t input = 1; input < formula.operands.size(); ++input) {
    if (formula.operands[input].kind != OperandKind::value) continue;
    auto closest = last;
    for (std::size_t loop = 0; loop < last; ++loop) {
      const auto step = std::abs(loops.stride(input, loop));
      if (step != 0 && step < std::abs(loops.stride(input, closest))) closest = loop;
    }
    if (closest != last) return closest;
  }
  return std::nullopt;
}

void run_map(Encoder& encoder, const Tensor& out, Formula& formula) {
  auto& device = encoder.device();
  const auto& target = layout_of(out);
  formula.operands[0] = operand_of(out, target.shape);
  Loops loops(formula, device);
  loops.add(target.shape, slowest_first(axis_range(0, rank_of(target.shape)), target.strides));
  const auto rank = loops.rank();
  const auto crossing = crossing_loop(formula, loops);
  if (crossing) loops.move_next_to_last(*crossing);
  loops.set_lanes(rank - 1, map_group);

  loops.append_key(formula.key);
  formula.key += crossing ? "T" : "M";
  const auto kernel = device.programs().kernel(formula.key, [&] {
    const BuildOptions options{.constants = {{"TILED", crossing.has_value()},
                                             {"SEPARATES_WHOLE_CHUNKS", device.is_cpu()}}};
    return build_elementwise({.kernel = "map", .options = options}, formula, loops, device);
  });

  const auto chunks = loops.count(0, rank);
  auto groups = divide_up(chunks, loops.group());
  std::int64_t width = 1;
  if (crossing) {
    const auto across = loops.count(rank - 1);
    const auto down = loops.count(rank - 2);
    constexpr std::int64_t preferred = 8;  // Chunks: a cache line of a GPU.
    width = std::min<std::int64_t>({std::max(preferred, loops.group() / power_of_two_above(down)),
                                    power_of_two_above(across), loops.group()});
    groups = loops.count(0, rank - 2) * divide_up(across, width) *
             divide_up(down, loops.group() / width);
  }
  loops.launch(encoder, kernel, groups, {&out},
               raw(MapJob{chunks, std::countr_zero(static_cast<std::uint64_t>(width))}));
}

/// The driver copies contiguous memory with no kernel to compile.
bool try_plain_copy(Encoder& encoder, const Tensor& out, const Tensor& from) {
  if (is_same_view(out, from)) return true;
  if (layout_of(from).shape != layout_of(out).shape || !from.is_contiguous() ||
      !out.is_contiguous())
    return false;
  encoder.copy(out, from);
  return true;
}

void check_inputs(const Encoder& encoder, const Formula& formula, std::string_view operation) {
  for (const auto& operand : formula.operands) {
    if (operand.tensor != nullptr) encoder.check_input(*operand.tensor, operation);
  }
}

/// `value` has the dtype of `out`, and broadcasts to it.
void store(Encoder& encoder, const Tensor& out, const Expr& value, std::string_view operation) {
  const auto& shape = layout_of(out).shape;
  Formula formula(node_of(value), shape);
  if (!formula.fits()) return store(encoder, out, split_to_fit(encoder, value, shape), operation);
  check_inputs(encoder, formula, operation);
  if (product(shape) == 0) return;
  if (std::ranges::any_of(formula.operands,
                          [&](const Operand& input) { return is_hazard(input, out); })) {
    return store(encoder, out, eval(encoder, value), operation);
  }
  const auto* tensor = as_tensor(value);
  if (tensor == nullptr || !try_plain_copy(encoder, out, *tensor)) run_map(encoder, out, formula);
}

}  // namespace

Expr for_one_kernel(Encoder& encoder, const Expr& expr, std::string_view operation) {
  const auto& shape = node_of(expr).shape;
  const Formula formula(node_of(expr), shape);
  if (!formula.fits()) return split_to_fit(encoder, expr, shape);
  check_inputs(encoder, formula, operation);
  return expr;
}

Tensor eval(Encoder& encoder, const Expr& expr) {
  auto result = encoder.empty(node_of(expr).shape, expr.dtype(), "eval");
  store(encoder, result, expr, "eval");
  return result;
}

void assign(Encoder& encoder, const Tensor& out, const Expr& expr, std::string_view operation) {
  encoder.check_output(out, operation);
  const auto value = for_output(expr, out.dtype(), operation);
  const auto& shape = layout_of(out).shape;
  if (node_of(value).shape == shape) return store(encoder, out, value, operation);
  // NumPy lets the value have more leading axes of length 1.
  const auto wider = concatenate(filled(rank_of(value.shape()) - rank_of(shape), 1), shape);
  broadcast_to(contiguous_layout(value.shape(), out.dtype()), wider, operation);
  store(encoder, out.broadcast_to(wider), value, operation);
}

Tensor zeros(Encoder& encoder, const Dims& shape, DType dtype) {
  auto result = encoder.empty(shape, dtype, "zeros");
  encoder.zero(result);
  return result;
}

Tensor in_tensor(Encoder& encoder, const Expr& expr, std::string_view operation) {
  const auto* tensor = as_tensor(expr);
  if (tensor == nullptr) return eval(encoder, expr);
  encoder.check_input(*tensor, operation);
  return *tensor;
}

Tensor contiguous(Encoder& encoder, const Tensor& tensor) {
  return tensor.is_contiguous() ? tensor : eval(encoder, tensor);
}

}  // namespace gpucompute::detail
