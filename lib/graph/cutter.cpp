#include "graph/cutter.hpp"

#include "expr/reductions.hpp"
#include "expr/rewriter.hpp"
#include "fusion/stencil_job.hpp"
#include "graph/carrying.hpp"
#include "ops/map.hpp"
#include "ops/reduce.hpp"
#include "ops/scan.hpp"
#include "ops/sort.hpp"

namespace gpucompute::detail {
namespace {

/// The source whose result is the expression, in the same order if not in the same shape.
const Node* whole_source(const Expr& expr) {
  const Node& node = node_of(expr);
  const Node* source = node.operation == Operation::load ? node.source().get() : nullptr;
  if (source == nullptr) return nullptr;
  const auto& view = std::get<Tensor>(node.payload);
  return view.is_contiguous() && view.size() == product(source->shape) ? source : nullptr;
}

/// Only a transform takes any view, and one that its input overlaps.
bool can_write(const Node& source, const Expr& expr, const Tensor& out) {
  if (source.operation == Operation::transform && source.shape == out.shape()) return true;
  return out.is_contiguous() && !may_read(expr, out);
}

/// The formulas that its members are given have no source but a carried one.
class Cutter {
 public:
  Cutter(PlanBuilder& builder, Transformer& transformer)
      : builder_(builder), transformer_(transformer) {}

  void run(const Expr& expr, const Tensor& out) {
    const auto carried = choose_carried_sources(expr);
    const Node* last = whole_source(expr);
    if (last != nullptr && (carried.contains(last) || !can_write(*last, expr, out))) last = nullptr;
    Rewriter rewriter(expr, [](const Node& node) { return node.has_sources; });
    const Expr rest = rewriter.run([&](const NodePtr& original) -> NodePtr {
      const Node& node = *original;
      if (node.is_source() && !carried.contains(&node)) {
        const Tensor result =
            &node == last ? out.reshape(node.shape) : builder_.empty(node.shape, node.dtype);
        if (result.size() != 0) run_source(*rewriter.rebuilt(original), result);
        return Internals::node(result);
      }
      if (!node.source() || carried.contains(node.source().get()))
        return rewriter.rebuilt(original);
      auto arguments = rewriter.current_arguments(node);
      const Tensor& result = std::get<Tensor>(arguments.back()->payload);
      auto view = layout_of(std::get<Tensor>(node.payload));
      view.offset += result.offset();
      const Tensor filled_in = with_layout(result, view);
      arguments.pop_back();
      return std::make_shared<Node>(node.operation, node.dtype, node.shape, std::move(arguments),
                                    filled_in);
    });
    if (last == nullptr) store(rest, out);
  }

 private:
  void run_source(const Node& source, const Tensor& out) {
    const Expr x = Internals::expr(source.arguments[0]);
    const auto* how = std::get_if<Reducing>(&source.payload);
    const auto* numbers = std::get_if<Dims>(&source.payload);
    switch (source.operation) {
      case Operation::stencil:
      case Operation::transform: return run_into(source, copy_into(out));
      case Operation::concatenate:
        return join(source.arguments, static_cast<int>((*numbers)[0]), out);
      case Operation::reduce: return reduce_into(x, *how, out);
      case Operation::scan:
        return scan(builder_, how->reduction, without_sources(x), static_cast<int>(how->axes[0]),
                    out);
      case Operation::sort: return sort_rows(builder_, without_sources(x), out);
      case Operation::argsort: return argsort_rows(builder_, without_sources(x), out);
      case Operation::select: return select_from_rows(builder_, without_sources(x), *numbers, out);
      default: return store(x, out);
    }
  }

  void run_into(const Node& node, const Sink& sink) {
    const Expr input = Internals::expr(node.arguments[0]);
    if (node.operation == Operation::stencil) {
      const Expr taps = Internals::expr(node.arguments[1]);
      return run_stencil(
          builder_, {without_sources(input), without_sources(taps), std::get<Dims>(node.payload)},
          sink);
    }
    if (!node_of(input).has_sources) return transformer_.run(spec_of(node), input, sink);
    const Carrying turn(input);
    transformer_.run_round_trip(spec_of(*turn.source), Internals::expr(turn.source->arguments[0]),
                                {turn.sequel, spec_of(node)}, sink);
  }

  void store(const Expr& x, const Tensor& out) {
    if (!node_of(x).has_sources) return assign(builder_, out, x);
    const Carrying carrying(x);
    if (const auto sink = carrying.box.sink(carrying.sequel, out, std::nullopt))
      run_into(*carrying.source, *sink);
  }

  void reduce_into(const Expr& x, const Reducing& how, const Tensor& out) {
    if (node_of(x).has_sources) {
      const Carrying terms(cast(x, term_type(how.reduction, x.dtype())));
      const ReducedAxes axes(x.shape(), {.axes = how.axes, .keepdims = true},
                             name_of(how.reduction));
      if (const auto sink = terms.box.sink(terms.sequel, out.reshape(axes.result_shape), how))
        return run_into(*terms.source, *sink);
    }
    reduce(builder_, how.reduction, without_sources(x),
           {.axes = how.axes, .keepdims = how.keepdims, .out = out});
  }

  void join(const std::vector<NodePtr>& parts, int axis, const Tensor& out) {
    const auto layer = out.size() / out.shape()[axis];
    std::int64_t start = 0;
    for (const auto& part : parts) {
      const auto stop = start + product(part->shape) / layer;
      store(Internals::expr(part),
            out.slice(axis, std::exchange(start, stop), stop).reshape(part->shape));
    }
  }

  Expr without_sources(const Expr& x) {
    if (!node_of(x).has_sources) return x;
    const Tensor values = builder_.empty(x.shape(), x.dtype());
    store(x, values);
    return values;
  }

  PlanBuilder& builder_;
  Transformer& transformer_;
};

}  // namespace

void cut_into_kernels(PlanBuilder& builder, Transformer& transformer, const Expr& expr,
                      const Tensor& out) {
  Cutter(builder, transformer).run(expr, out);
}

}  // namespace gpucompute::detail
