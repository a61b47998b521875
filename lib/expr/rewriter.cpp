#include "expr/rewriter.hpp"

namespace gpucompute::detail {

Rewriter::Rewriter(const Expr& root, const std::function<bool(const Node&)>& enters)
    : root_(Internals::node(root)) {
  std::vector<std::pair<NodePtr, std::size_t>> path;  // With the next argument of each.
  const auto meet = [&](const NodePtr& node) {
    auto& entry = entries_[node.get()];
    entry.node = node;
    if (entry.uses++ == 0 && (!enters || enters(*node))) path.emplace_back(node, 0);
  };
  for (meet(root_); !path.empty();) {
    auto& [node, next] = path.back();
    if (next < node->arguments.size()) {
      meet(node->arguments[next++]);
    } else {
      order_.push_back(std::move(node));
      path.pop_back();
    }
  }
}

Expr Rewriter::run(const std::function<NodePtr(const NodePtr&)>& rule) {
  for (const auto& original : order_) {
    current(original) = rule(original);
    for (const auto& argument : original->arguments) {
      if (auto& entry = entries_.at(argument.get()); --entry.uses == 0) entry.node = nullptr;
    }
  }
  return Internals::expr(current(root_));
}

std::vector<NodePtr> Rewriter::current_arguments(const Node& original) {
  std::vector<NodePtr> arguments;
  for (const auto& argument : original.arguments) arguments.push_back(current(argument));
  return arguments;
}

NodePtr Rewriter::rebuilt(const NodePtr& original) {
  auto arguments = current_arguments(*original);
  if (arguments == original->arguments) return original;
  return std::make_shared<Node>(original->operation, original->dtype, original->shape,
                                std::move(arguments), original->payload);
}

bool may_read(const Expr& expr, const Tensor& tensor) {
  return std::ranges::any_of(Rewriter(expr).order(), [&](const NodePtr& node) {
    const auto* input = std::get_if<Tensor>(&node->payload);
    return input != nullptr && may_overlap(*input, tensor);
  });
}

}  // namespace gpucompute::detail
