#include "graph/evaluator.hpp"

#include "expr/rewriter.hpp"
#include "expr/typing.hpp"
#include "graph/cutter.hpp"
#include "graph/graph_key.hpp"
#include "ops/map.hpp"

namespace gpucompute::detail {
namespace {

void check_tensors(const Stream& stream, const Expr& expr, const GraphKey& key,
                   std::string_view operation) {
  for (const auto* tensor : key.arguments().tensors) stream.check_input(*tensor, operation);
  if (key.is_known()) return;
  const Rewriter rewriter(expr);
  for (const auto& node : rewriter.order()) {
    if (const auto* tensor = std::get_if<Tensor>(&node->payload))
      stream.check_input(*tensor, operation);
  }
}

}  // namespace

Tensor GraphPlanner::run(Stream& stream, const Expr& expr, const Tensor& out,
                         std::string_view operation) {
  const GraphKey key(expr, out);
  auto result =
      find_or_build(stream, expr, out, operation, key)->commands.run(stream, key.arguments());
  if (out) return out;
  return result;
}

std::shared_ptr<const GraphPlan> GraphPlanner::plan(Stream& stream, const Expr& expr,
                                                    const Tensor& out, std::string_view operation) {
  return find_or_build(stream, expr, out, operation, GraphKey(expr, out));
}

std::shared_ptr<const GraphPlan> GraphPlanner::find_or_build(Stream& stream, const Expr& expr,
                                                             const Tensor& out,
                                                             std::string_view operation,
                                                             const GraphKey& key) {
  check_tensors(stream, expr, key, operation);
  if (auto known = key.is_known() ? plans_.find(key.bytes()) : nullptr) return known;
  const auto build = [&](Transformer::Fusing fusing) {
    auto builder = key.builder(stream.device());
    Transformer transformer(stream, fft_, builder, fusing);
    const Tensor result = out ? Tensor() : builder.empty(expr.shape(), expr.dtype(), operation);
    cut_into_kernels(builder, transformer, expr, out ? out : result);
    return std::make_shared<const GraphPlan>(GraphPlan{builder.finish(result), transformer.axes()});
  };
  std::shared_ptr<const GraphPlan> built;
  try {
    built = build(Transformer::Fusing::on);
  } catch (const BuildError& error) {
    // If the fault is a formula's own, this throws it in the user's terms.
    built = build(Transformer::Fusing::off);
    warn_once(
        "fft formulas",
        fmt::format("{}: formulas take launches of their own, because a fused kernel failed: {}",
                    operation, error.what()));
  }
  if (key.is_known() && built->commands.is_reusable()) plans_.offer(key.bytes(), built);
  return built;
}

Tensor Evaluator::compute(const Expr& expr, std::string_view operation) const {
  return node_of(expr).has_sources ? planner.run(stream, expr, {}, operation)
                                   : planner.formulas().run(stream, expr, {}, operation);
}

void Evaluator::compute_into(const Tensor& out, const Expr& expr,
                             std::string_view operation) const {
  stream.check_input(out, operation);  // Further on, an unset one would ask for a new tensor.
  if (!node_of(expr).has_sources) {
    planner.formulas().run(stream, expr, out, operation);
    return;
  }
  stream.check_output(out, operation);
  const Expr value = for_output(expr, out.dtype(), operation);
  if (value.shape() == out.shape()) {
    planner.run(stream, value, out, operation);
  } else {
    assign(stream, out, compute(value, operation), operation);
  }
}

Expr Evaluator::without_sources(const Expr& expr) const {
  return node_of(expr).has_sources ? compute(expr) : expr;
}

}  // namespace gpucompute::detail
