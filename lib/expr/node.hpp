// The graph behind an Expr. Nodes are immutable, typed and shared.
#pragma once

#include <variant>
#include <vector>

#include "core/tensor.hpp"

namespace gpucompute::detail {

// Named as in NumPy, and as in kernels/codegen/ops_*.cl.
// clang-format off
#define GPUCOMPUTE_OPERATIONS(X)                                                                  \
  X(load) X(scalar) X(position) X(gather) X(cast) X(where) X(make_complex) X(apply) X(uniform)    \
  X(normal) X(negative) X(invert) X(sqrt) X(exp) X(log) X(sin) X(cos) X(tan) X(tanh) X(floor)     \
  X(ceil) X(round) X(isnan) X(isfinite) X(abs) X(conj) X(real) X(imag) X(angle) X(add)            \
  X(subtract) X(multiply) X(divide) X(pow) X(atan2) X(hypot) X(minimum) X(maximum) X(mod)         \
  X(floor_divide) X(less) X(less_equal) X(equal) X(not_equal) X(bitwise_and) X(bitwise_or)        \
  X(bitwise_xor) X(left_shift) X(right_shift)
// clang-format on

enum class Operation : std::uint8_t {
#define X(name) name,
  GPUCOMPUTE_OPERATIONS(X)
#undef X
};
std::string_view name_of(Operation operation);

/// What a formula takes up in a kernel.
struct Cost {
  int instructions = 0;
  int operands = 0;
  int scalar_words = 0;
};

using NodePtr = std::shared_ptr<const Node>;

struct Node {
  /// load, gather: a Tensor. gather reads it at a distance, in elements, that its argument gives.
  /// position: a Layout; the value is the element's offset in it. apply: the formula.
  using Payload = std::variant<std::monostate, Tensor, Scalar, Layout, std::string>;

  Node(Operation what, DType result, const Dims& result_shape, std::vector<NodePtr> inputs,
       Payload data = {});
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  ~Node();

  Operation operation;
  DType dtype;
  Dims shape;
  mutable std::vector<NodePtr> arguments;  // Only the destructor changes them.
  Payload payload;
  Cost cost;  // An upper bound: it counts a shared node at each use.
  /// A scalar as the user wrote it, which takes the precision of what it meets.
  bool is_weak = false;
};

inline const Node& node_of(const Expr& expr) { return *Internals::node(expr); }

/// The shape is that of the arguments, broadcast.
Expr make_node(Operation operation, DType dtype, std::initializer_list<Expr> arguments);
/// A scalar that keeps its type.
Expr typed_scalar(const Scalar& scalar);
/// Each element's offset under these strides, as i64.
Expr position(const Dims& shape, const Dims& strides);
/// Each element's index along one axis, shaped to broadcast against a tensor of rank `rank`.
Expr coordinate(std::int64_t length, int axis, int rank);
/// The tensor, if that is all that the expression is.
const Tensor* as_tensor(const Expr& expr);

}  // namespace gpucompute::detail
