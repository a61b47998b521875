#pragma once

#include <functional>
#include <unordered_map>

#include "expr/node.hpp"

namespace gpucompute::detail {

/// Rebuilds a graph from its leaves up. A shared node is rebuilt once, and nothing recurses, so a
/// graph may be of any depth.
class Rewriter {
 public:
  /// A node that `enters` turns down stays as it is, with all that is below it.
  explicit Rewriter(const Expr& root, const std::function<bool(const Node&)>& enters = {});

  /// The nodes to rebuild, arguments before their users.
  const std::vector<NodePtr>& order() const { return order_; }

  /// Call once. `rule` gives what is to stand for each of those.
  Expr run(const std::function<NodePtr(const NodePtr& original)>& rule);

  /// For the rule: what stands for an argument. It may be changed, for all later users.
  NodePtr& current(const NodePtr& original) { return entries_.at(original.get()).node; }
  std::vector<NodePtr> current_arguments(const Node& original);
  /// The node with its current arguments, and no other change.
  NodePtr rebuilt(const NodePtr& original);

 private:
  struct Entry {
    NodePtr node;  // Dropped after its last use, which may free device memory.
    int uses = 0;
  };
  NodePtr root_;
  std::vector<NodePtr> order_;
  std::unordered_map<const Node*, Entry> entries_;
};

/// Whether the expression may read an element of the tensor.
bool may_read(const Expr& expr, const Tensor& tensor);

}  // namespace gpucompute::detail
