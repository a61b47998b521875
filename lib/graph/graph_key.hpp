#pragma once

#include "core/inline_vector.hpp"
#include "core/key_builder.hpp"
#include "expr/node.hpp"
#include "runtime/plan_builder.hpp"

namespace gpucompute::detail {

/// All that planning may learn of an expression and its output, and the buffers and scalars that go
/// into the plan's slots. Points into both.
class GraphKey {
 public:
  /// `out` may be unset.
  GraphKey(const Expr& expr, const Tensor& out);

  /// Not of a very large graph. Its plan has no slots, and serves one call.
  bool is_known() const { return is_known_; }
  std::string_view bytes() const { return key_.bytes(); }
  PlanArguments arguments() const {
    return is_known_ ? PlanArguments{tensors_, scalars_} : PlanArguments{};
  }
  PlanBuilder builder(Device& device) const {
    return is_known_ ? PlanBuilder(device, tensors_, scalar_addresses_) : PlanBuilder(device);
  }

 private:
  static constexpr std::size_t most_nodes = 512;

  void visit(const NodePtr& node, bool is_root_of_formula);
  void add_payload(const Node& node);
  void add_tensor(const Tensor& tensor);

  KeyBuilder key_;
  InlineVector<const Node*, most_nodes> nodes_;
  InlineVector<const Tensor*, most_nodes + 1> tensors_;
  InlineVector<std::uint64_t, 2 * most_nodes> scalars_;
  InlineVector<const void*, 2 * most_nodes> scalar_addresses_;
  bool is_known_ = true;
};

}  // namespace gpucompute::detail
