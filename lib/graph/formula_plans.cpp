#include "graph/formula_plans.hpp"

#include "graph/graph_key.hpp"
#include "ops/map.hpp"

namespace gpucompute::detail {

Tensor FormulaPlans::run(Stream& stream, const Expr& formula, const Tensor& out,
                         std::string_view operation) {
  const auto encode = [&](Encoder& encoder) {
    if (!out) return eval(encoder, formula);
    assign(encoder, out, formula, operation);
    return Tensor();
  };
  const GraphKey key(formula, out);
  if (!key.is_known()) return encode(stream);
  auto plan = plans_.find(key.bytes());
  if (!plan && plans_.has_come_back(key.bytes())) {
    auto builder = key.builder(stream.device());
    Plan built = builder.finish(encode(builder));
    plan = std::make_shared<std::optional<Plan>>(
        built.is_reusable() ? std::optional(std::move(built)) : std::nullopt);
    plans_.insert(key.bytes(), plan);
  }
  if (!plan || !plan->has_value()) return encode(stream);
  for (const auto* tensor : key.arguments().tensors) stream.check_input(*tensor, operation);
  return (*plan)->run(stream, key.arguments());
}

}  // namespace gpucompute::detail
