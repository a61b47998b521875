// The graph behind an Expr. Nodes are immutable, typed and shared.
#pragma once

#include <variant>
#include <vector>

#include "core/reduction.hpp"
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
  X(bitwise_xor) X(left_shift) X(right_shift) X(expm1) X(log1p) X(log2) X(log10) X(sinh) X(cosh)  \
  X(asin) X(acos) X(atan) X(asinh) X(acosh) X(atanh) X(trunc) X(isinf) X(sign) X(signbit)         \
  X(copysign) X(logaddexp) X(nextafter) X(check_index) X(search) X(placed) X(abs_squared)         \
  /* Sources: */ X(evaluate) X(concatenate) X(reduce) X(scan) X(sort) X(argsort) X(select)     \
  X(stencil) X(transform)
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

struct TransformSpec;  // In fft/plan/.

struct Reducing {
  Reduction reduction;
  Dims axes;
  bool keepdims = false;
};

/// Most nodes are elementwise: their arguments broadcast to their shape, which may be larger still.
/// These are the ones that need explaining.
///
///   Operation    Payload   Arguments                   Value
///   load         Tensor                                Its elements
///   position     Layout                                Each element's offset in that layout
///   gather       Tensor    distance, [mask]            What lies that far from its first element
///   search       Tensor    value, length, step, right  Where the value belongs in that sorted row
///   check_index            index, length, IndexUser    The index from 0, or -1 and a fault
///   placed                 offset, value               Both, as the root of a scatter's formula
///   apply        string    any                         The user's formula
///
/// A source is not elementwise: kernels of its own compute it into a new contiguous tensor. A node
/// that reads it has a placeholder for that tensor as its payload, and the source as a last
/// argument.
///
///   evaluate               formula                     The same, in memory
///   concatenate  Dims      parts                       Joined along that axis, which a part may
///                                                      have split in two
///   reduce       Reducing  terms
///   scan         Reducing  terms                       The running sum or product along one axis
///   sort                   rows                        Each row sorted; argsort gives the order
///   select       Dims      rows                        What each sorted row has at those places
///   stencil      Dims      values, taps                Their valid correlation along those axes
///   transform    its spec  values
struct Node {
  using Payload = std::variant<std::monostate, Tensor, Scalar, Layout, std::string, Reducing, Dims,
                               std::shared_ptr<const TransformSpec>>;

  Node(Operation what, DType result, const Dims& result_shape, std::vector<NodePtr> inputs,
       Payload data = {});
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  ~Node();

  bool is_source() const { return operation >= Operation::evaluate; }
  /// What fills the placeholder that this node reads, or null.
  NodePtr source() const {
    return !arguments.empty() && arguments.back()->is_source() ? arguments.back() : nullptr;
  }

  Operation operation;
  DType dtype;
  Dims shape;
  mutable std::vector<NodePtr> arguments;  // Only the destructor changes them.
  Payload payload;
  Cost cost;  // An upper bound: it counts a shared node at each use.
  /// A scalar as the user wrote it, which takes the precision of what it meets.
  bool is_weak = false;
  bool has_sources;  // It is one, or depends on one.
};

inline const Node& node_of(const Expr& expr) { return *Internals::node(expr); }

/// The shape is that of the arguments, broadcast.
Expr make_node(Operation operation, DType dtype, std::initializer_list<Expr> arguments);
Expr make_node(Operation operation, DType dtype, const Dims& shape, std::vector<NodePtr> arguments,
               Node::Payload payload = {});
/// The result of a new source.
Expr computed(Operation operation, DType dtype, const Dims& shape,
              const std::vector<Expr>& arguments, Node::Payload payload = {});
/// A load of the expression's values, which is the expression itself if it is one.
Expr in_memory(const Expr& expr);
/// A scalar that keeps its type.
Expr typed_scalar(const Scalar& scalar);
/// Each element's offset under these strides, as i64.
Expr position(const Dims& shape, const Dims& strides, std::int64_t offset = 0);
/// The tensor, if that is all that the expression is.
const Tensor* as_tensor(const Expr& expr);

}  // namespace gpucompute::detail
