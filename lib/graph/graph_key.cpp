#include "graph/graph_key.hpp"

#include "codegen/formula.hpp"
#include "graph/carrying.hpp"

namespace gpucompute::detail {

GraphKey::GraphKey(const Expr& expr, const Tensor& out) {
  visit(Internals::node(expr), true);
  if (out) add_tensor(out);
}

void GraphKey::visit(const NodePtr& node, bool is_root_of_formula) {
  const auto* earlier = node.use_count() > 1 ? std::ranges::find(nodes_, node.get()) : nodes_.end();
  key_.add(static_cast<std::uint16_t>(earlier - nodes_.begin()));
  // Planning may fold a lone scalar into a constant of another type.
  if (const auto* scalar = std::get_if<Scalar>(&node->payload);
      scalar != nullptr && is_root_of_formula)
    key_.add(words_of(*scalar)[0], words_of(*scalar)[1]);
  if (earlier != nodes_.end()) return;
  is_known_ &= nodes_.size() < most_nodes;
  if (!is_known_) return;
  nodes_.push_back(node.get());
  key_.add(node->operation, node->dtype, node->is_weak, node->shape,
           static_cast<std::uint32_t>(node->arguments.size()));
  for (const auto& argument : node->arguments) visit(argument, node->is_source());
  add_payload(*node);
}

void GraphKey::add_payload(const Node& node) {
  if (const auto* tensor = std::get_if<Tensor>(&node.payload)) {
    node.source() ? key_.add(layout_of(*tensor)) : add_tensor(*tensor);
  } else if (const auto* scalar = std::get_if<Scalar>(&node.payload)) {
    for (std::size_t word = 0; word < word_count(*scalar); ++word) {
      scalars_.push_back(words_of(*scalar).at(word));
      scalar_addresses_.push_back(word_address(*scalar, word));
    }
  } else if (const auto* layout = std::get_if<Layout>(&node.payload)) {
    key_.add(*layout);
  } else if (const auto* text = std::get_if<std::string>(&node.payload)) {
    key_.add(*text);
  } else if (const auto* how = std::get_if<Reducing>(&node.payload)) {
    key_.add(how->reduction, how->axes, how->keepdims);
  } else if (const auto* numbers = std::get_if<Dims>(&node.payload)) {
    key_.add(*numbers);
  } else if (node.operation == Operation::transform) {
    const TransformSpec& spec = spec_of(node);
    key_.add(spec.transform, spec.kind, spec.axes, spec.lengths, spec.norm, spec.backend,
             static_cast<std::uint32_t>(spec.tuning.size()));
    for (const auto& [name, value] : spec.tuning) key_.add(name, value);
  }
}

void GraphKey::add_tensor(const Tensor& tensor) {
  const auto& memory = allocation_of(tensor);
  const auto* slot = std::ranges::find(tensors_, &memory,
                                       [](const Tensor* other) { return &allocation_of(*other); });
  key_.add(layout_of(tensor), static_cast<std::uint16_t>(slot - tensors_.begin()),
           static_cast<std::uint8_t>(memory.misalignment()));
  if (slot == tensors_.end()) tensors_.push_back(&tensor);
}

}  // namespace gpucompute::detail
