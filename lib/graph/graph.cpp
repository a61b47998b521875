#include "graph/graph.hpp"

#include "expr/rewriter.hpp"
#include "ops/map.hpp"
#include "ops/reduce.hpp"
#include "ops/scan.hpp"
#include "ops/sort.hpp"

namespace gpucompute::detail {
namespace {

void join(Encoder& encoder, const std::vector<NodePtr>& parts, int axis, const Tensor& out) {
  std::int64_t start = 0;
  for (const auto& part : parts) {
    const auto stop = start + part->shape[axis];
    assign(encoder, out.slice(axis, std::exchange(start, stop), stop), Internals::expr(part),
           "concatenate");
  }
}

void run_source(Encoder& encoder, const Node& source, const std::vector<NodePtr>& arguments,
                const Tensor& out) {
  if (out.size() == 0) return;
  const Expr x = Internals::expr(arguments[0]);
  const auto* how = std::get_if<Reducing>(&source.payload);
  const auto* numbers = std::get_if<Dims>(&source.payload);
  switch (source.operation) {
    case Operation::concatenate:
      return join(encoder, arguments, static_cast<int>((*numbers)[0]), out);
    case Operation::reduce:
      reduce(encoder, how->reduction, x,
             {.axes = how->axes, .keepdims = how->keepdims, .out = out});
      return;
    case Operation::scan:
      return scan(encoder, how->reduction, x, static_cast<int>(how->axes[0]), out);
    case Operation::sort: return sort_rows(encoder, x, out);
    case Operation::argsort: return argsort_rows(encoder, x, out);
    case Operation::select: return select_from_rows(encoder, x, *numbers, out);
    default: return assign(encoder, out, x, "eval");
  }
}

/// The source whose result is the expression, in the same order if not in the same shape.
const Node* whole_source(const Expr& expr) {
  const Node& node = node_of(expr);
  const Node* source = node.operation == Operation::load ? node.source().get() : nullptr;
  if (source == nullptr) return nullptr;
  const auto& view = std::get<Tensor>(node.payload);
  return view.is_contiguous() && view.size() == product(source->shape) ? source : nullptr;
}

/// If `out` is set, the expression is a whole source, which goes there.
Expr resolve_into(Encoder& encoder, const Expr& expr, const Tensor& out) {
  if (!node_of(expr).has_sources) return expr;
  const Node* last = out ? whole_source(expr) : nullptr;
  Rewriter rewriter(expr, [](const Node& node) { return node.has_sources; });
  return rewriter.run([&](const NodePtr& original) -> NodePtr {
    const Node& node = *original;
    auto arguments = rewriter.current_arguments(node);
    if (node.is_source()) {
      const Tensor result =
          &node == last ? out.reshape(node.shape) : encoder.empty(node.shape, node.dtype);
      run_source(encoder, node, arguments, result);
      return Internals::node(result);
    }
    if (!node.source()) return rewriter.rebuilt(original);
    const Tensor filled_in = with_layout(std::get<Tensor>(arguments.back()->payload),
                                         layout_of(std::get<Tensor>(node.payload)));
    arguments.pop_back();
    return std::make_shared<Node>(node.operation, node.dtype, node.shape, std::move(arguments),
                                  filled_in);
  });
}

}  // namespace

Expr resolve(Encoder& encoder, const Expr& expr) { return resolve_into(encoder, expr, {}); }

Tensor compute(Encoder& encoder, const Expr& expr) {
  const Expr rest = resolve(encoder, expr);
  if (whole_source(expr) == nullptr) return eval(encoder, rest);
  return with_layout(*as_tensor(rest), contiguous_layout(expr.shape(), expr.dtype()));
}

void compute_into(Encoder& encoder, const Tensor& out, const Expr& expr) {
  if (!node_of(expr).has_sources) return assign(encoder, out, expr);
  encoder.check_output(out, "assign");
  const bool is_direct =
      whole_source(expr) != nullptr &&
      same_elements(layout_of(out), contiguous_layout(expr.shape(), expr.dtype())) &&
      !may_read(expr, out);
  const Expr rest = resolve_into(encoder, expr, is_direct ? out : Tensor());
  if (!is_direct) assign(encoder, out, rest);
}

}  // namespace gpucompute::detail
