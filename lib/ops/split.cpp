// Cuts an expression that is too large for one kernel into several.
#include "expr/rewriter.hpp"
#include "ops/map.hpp"

namespace gpucompute::detail {
namespace {

bool fits(const Node& node, const Dims& shape) {
  const auto budget = kernel_budget(rank_of(shape));
  const bool is_surely_small = node.cost.instructions < budget.instructions &&
                               node.cost.operands <= budget.operands &&
                               node.cost.scalar_words <= budget.scalar_words;
  return is_surely_small || Formula(node, shape).fits();
}

/// An `apply` with more tensors than a kernel takes. Those of one dtype are copied into one tensor,
/// and read from it at a distance.
NodePtr with_stacked_arguments(Encoder& encoder, const Node& node) {
  std::map<DType, std::vector<std::size_t>> by_dtype;
  for (std::size_t at = 0; at < node.arguments.size(); ++at)
    by_dtype[node.arguments[at]->dtype].push_back(at);
  auto arguments = node.arguments;
  const auto size = product(node.shape);
  const Expr step = typed_scalar(Scalar(size));
  for (const auto& [dtype, members] : by_dtype) {
    const auto stack = encoder.empty({std::ssize(members), size}, dtype);
    Expr distance = position(node.shape, contiguous_strides(node.shape));
    for (std::size_t layer = 0; layer < members.size(); ++layer, distance = distance + step) {
      auto& argument = arguments[members[layer]];
      assign(encoder, stack.at(0, static_cast<std::int64_t>(layer)).reshape(node.shape),
             Internals::expr(argument));
      argument = std::make_shared<Node>(Operation::gather, dtype, node.shape,
                                        std::vector{Internals::node(distance)}, stack);
    }
  }
  return std::make_shared<Node>(node.operation, node.dtype, node.shape, std::move(arguments),
                                node.payload);
}

}  // namespace

Expr split_to_fit(Encoder& encoder, const Expr& expr, const Dims& shape) {
  Rewriter rewriter(expr);
  for (const auto& node : rewriter.order()) {
    if (const auto* tensor = std::get_if<Tensor>(&node->payload))
      encoder.check_input(*tensor, "eval");
  }
  return rewriter.run([&](const NodePtr& original) {
    auto node = rewriter.rebuilt(original);
    while (!fits(*node, shape)) {
      auto& part =
          rewriter.current(std::ranges::max(original->arguments, {}, [&](const NodePtr& argument) {
            return rewriter.current(argument)->cost.instructions;
          }));
      if (part->arguments.empty()) {
        node = with_stacked_arguments(encoder, *node);
        if (!fits(*node, shape))
          fail<Unsupported>("apply: {} arguments are too many for one formula; 90 of one dtype fit",
                            node->arguments.size());
        break;
      }
      part = Internals::node(eval(encoder, Internals::expr(part)));
      node = rewriter.rebuilt(original);
    }
    return node;
  });
}

}  // namespace gpucompute::detail
