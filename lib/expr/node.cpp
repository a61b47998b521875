#include "expr/node.hpp"

namespace gpucompute {
namespace detail {
namespace {

constexpr int cost_ceiling = 1 << 20;
constexpr int safe_recursion_depth = 256;

}  // namespace

std::string_view name_of(Operation operation) {
#define X(name) std::string_view(#name),
  static constexpr std::array names{GPUCOMPUTE_OPERATIONS(X)};
#undef X
  return names.at(static_cast<std::size_t>(operation));
}

Node::Node(Operation what, DType result, const Dims& result_shape, std::vector<NodePtr> inputs,
           Payload data)
    : operation(what),
      dtype(result),
      shape(result_shape),
      arguments(std::move(inputs)),
      payload(std::move(data)),
      has_sources(is_source()) {
  cost.instructions = 1;
  cost.operands = std::holds_alternative<Tensor>(payload) || operation == Operation::position ||
                          operation == Operation::check_index
                      ? 1
                      : 0;
  if (operation == Operation::scalar) cost.scalar_words = dtype == DType::c128 ? 2 : 1;
  for (const auto& argument : arguments) {
    has_sources |= argument->has_sources;
    for (const auto part : {&Cost::instructions, &Cost::operands, &Cost::scalar_words}) {
      cost.*part = std::min(cost.*part + argument->cost.*part, cost_ceiling);
    }
  }
}

Node::~Node() {
  // A long chain would overflow the stack if each node destroyed the next.
  while (cost.instructions > safe_recursion_depth && !arguments.empty()) {
    const auto last = std::move(arguments.back());
    arguments.pop_back();
    if (last.use_count() > 1) continue;
    std::ranges::move(last->arguments, std::back_inserter(arguments));
    last->arguments.clear();
  }
}

Expr make_node(Operation operation, DType dtype, std::initializer_list<Expr> arguments) {
  std::vector<NodePtr> nodes;
  nodes.reserve(arguments.size());
  Dims shape = node_of(*arguments.begin()).shape;
  for (const auto& argument : arguments) {
    nodes.push_back(Internals::node(argument));
    if (nodes.back()->shape != shape)
      shape = broadcast_shapes(shape, nodes.back()->shape, name_of(operation));
  }
  return make_node(operation, dtype, shape, std::move(nodes));
}

Expr make_node(Operation operation, DType dtype, const Dims& shape, std::vector<NodePtr> arguments,
               Node::Payload payload) {
  return Internals::expr(
      std::make_shared<Node>(operation, dtype, shape, std::move(arguments), std::move(payload)));
}

Expr computed(Operation operation, DType dtype, const Dims& shape,
              const std::vector<Expr>& arguments, Node::Payload payload) {
  check_shape(shape, dtype, name_of(operation));
  std::vector<NodePtr> nodes;
  std::ranges::transform(arguments, std::back_inserter(nodes), Internals::node);
  const Expr source = make_node(operation, dtype, shape, std::move(nodes), std::move(payload));
  return make_node(Operation::load, dtype, shape, {Internals::node(source)},
                   placeholder(contiguous_layout(shape, dtype)));
}

Expr in_memory(const Expr& expr) {
  if (node_of(expr).operation == Operation::load) return expr;
  return computed(Operation::evaluate, expr.dtype(), expr.shape(), {expr});
}

Expr typed_scalar(const Scalar& scalar) {
  return make_node(Operation::scalar, scalar.dtype, {}, {}, scalar);
}

Expr position(const Dims& shape, const Dims& strides, std::int64_t offset) {
  return make_node(Operation::position, DType::i64, shape, {},
                   Layout{DType::i64, shape, strides, offset});
}

const Tensor* as_tensor(const Expr& expr) {
  const auto& node = node_of(expr);
  return node.operation == Operation::load && !node.has_sources ? &std::get<Tensor>(node.payload)
                                                                : nullptr;
}

}  // namespace detail

Expr::Expr(const Tensor& tensor)
    : node_(std::make_shared<detail::Node>(detail::Operation::load, tensor.dtype(),
                                           detail::layout_of(tensor).shape,
                                           std::vector<detail::NodePtr>{}, tensor)) {}

Expr::Expr(const detail::Scalar& scalar) {
  auto node = std::make_shared<detail::Node>(detail::Operation::scalar, scalar.dtype, Dims{},
                                             std::vector<detail::NodePtr>{}, scalar);
  node->is_weak = true;
  node_ = std::move(node);
}

DType Expr::dtype() const { return node_->dtype; }
Dims Expr::shape() const { return node_->shape; }

}  // namespace gpucompute
