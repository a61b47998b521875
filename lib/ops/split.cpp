// Cuts an expression that is too large for one kernel into several.
#include <unordered_map>

#include "ops/map.hpp"

namespace gpucompute::detail {
namespace {

struct Rewrite {
  NodePtr node;  // What now stands for the original. Dropped after its last use, to free memory.
  int uses = 0;
};
using Rewrites = std::unordered_map<const Node*, Rewrite>;

/// Arguments before their users, without recursion. Counts the uses as well.
std::vector<NodePtr> in_order(const NodePtr& root, Rewrites& rewrites) {
  std::vector<NodePtr> order;
  std::vector<std::pair<NodePtr, std::size_t>> path{{root, 0}};
  while (!path.empty()) {
    auto& [node, next] = path.back();
    if (next == node->arguments.size()) {
      order.push_back(std::move(node));
      path.pop_back();
    } else if (const auto& argument = node->arguments[next++];
               rewrites[argument.get()].uses++ == 0) {
      path.emplace_back(argument, 0);
    }
  }
  return order;
}

bool fits(const Node& node, const Dims& shape) {
  const auto budget = kernel_budget(rank_of(shape));
  const bool is_surely_small = node.cost.instructions < budget.instructions &&
                               node.cost.operands <= budget.operands &&
                               node.cost.scalar_words <= budget.scalar_words;
  return is_surely_small || Formula(node, shape).fits();
}

NodePtr with_rewritten_arguments(const NodePtr& node, Rewrites& rewrites) {
  if (node->arguments.empty()) return node;
  std::vector<NodePtr> arguments;
  for (const auto& argument : node->arguments) arguments.push_back(rewrites[argument.get()].node);
  return std::make_shared<Node>(node->operation, node->dtype, node->shape, std::move(arguments),
                                node->payload);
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
    Expr distance = typed_scalar(Scalar(std::int64_t{0}));
    for (std::size_t layer = 0; layer < members.size(); ++layer, distance = distance + step) {
      auto& argument = arguments[members[layer]];
      assign(encoder, stack.at(0, static_cast<std::int64_t>(layer)).reshape(node.shape),
             Internals::expr(argument));
      argument = std::make_shared<Node>(Operation::gather, dtype, node.shape,
                                        std::vector{Internals::node(distance)},
                                        stack.at(0, 0).reshape(node.shape));
    }
  }
  return std::make_shared<Node>(node.operation, node.dtype, node.shape, std::move(arguments),
                                node.payload);
}

}  // namespace

Expr split_to_fit(Encoder& encoder, const Expr& expr, const Dims& shape) {
  Rewrites rewrites;
  const auto order = in_order(Internals::node(expr), rewrites);
  for (const auto& node : order) {
    if (const auto* tensor = std::get_if<Tensor>(&node->payload))
      encoder.check_input(*tensor, "eval");
  }
  for (const auto& original : order) {
    auto node = with_rewritten_arguments(original, rewrites);
    while (!fits(*node, shape)) {
      const auto largest =
          std::ranges::max_element(original->arguments, {}, [&](const NodePtr& argument) {
            return rewrites[argument.get()].node->cost.instructions;
          });
      auto& part = rewrites[largest->get()].node;
      if (part->arguments.empty()) {
        node = with_stacked_arguments(encoder, *node);
        if (!fits(*node, shape))
          fail<Unsupported>("apply: {} arguments are too many for one formula; 90 of one dtype fit",
                            node->arguments.size());
        break;
      }
      part = Internals::node(eval(encoder, Internals::expr(part)));
      node = with_rewritten_arguments(original, rewrites);
    }
    for (const auto& argument : original->arguments) {
      if (auto& used = rewrites[argument.get()]; --used.uses == 0) used.node = nullptr;
    }
    rewrites[original.get()].node = std::move(node);
  }
  return Internals::expr(rewrites[&node_of(expr)].node);
}

}  // namespace gpucompute::detail
