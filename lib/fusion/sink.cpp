#include "fusion/sink.hpp"

#include "expr/reindex.hpp"
#include "expr/rewriter.hpp"
#include "ops/map.hpp"
#include "ops/reduce.hpp"

namespace gpucompute::detail {
namespace {

bool loads(const Node& node, const Tensor& carried) {
  return node.operation == Operation::load &&
         &allocation_of(std::get<Tensor>(node.payload)) == &allocation_of(carried);
}

}  // namespace

bool Sink::is_copy() const { return !reducing && loads(node_of(sequel.formula), sequel.carried); }

bool Sink::might_overwrite(const Expr& formula) const {
  if (reducing) return false;  // A later launch writes `out`.
  return std::ranges::any_of(Rewriter(formula).order(), [&](const NodePtr& node) {
    const auto* tensor = std::get_if<Tensor>(&node->payload);
    return tensor != nullptr && may_overlap(*tensor, out) &&
           (node->operation != Operation::load || formula.shape() != shape() ||
            !is_same_view(tensor->broadcast_to(shape()), out));
  });
}

void Sink::drain(Encoder& encoder, const Tensor& values) const {
  const Expr formula = reading(sequel, values);
  if (!reducing) return assign(encoder, out, formula);
  reduce(encoder, reducing->reduction, formula,
         {.axes = reducing->axes, .keepdims = true, .out = out});
}

Sink copy_into(const Tensor& out, const Dims& start) {
  const auto carried = placeholder(contiguous_layout(out.shape(), out.dtype()));
  return {{carried, carried}, start, out};
}

std::optional<Box> Box::find(const Layout& view, const Dims& array_shape) {
  if (product(view.shape) == 0) return std::nullopt;
  const Dims strides = contiguous_strides(array_shape);
  Box box;
  box.shape_ = view.shape;
  for (int axis = 0; axis < rank_of(array_shape); ++axis)
    box.start_.push_back(view.offset / strides[axis] % array_shape[axis]);
  for (int axis = 0; axis < rank_of(view.shape); ++axis) {
    int found = -1;
    for (int other = 0; other < rank_of(array_shape) && view.shape[axis] > 1; ++other) {
      if (strides[other] == view.strides[axis] &&
          box.start_[other] + view.shape[axis] <= array_shape[other])
        found = other;
    }
    if (view.shape[axis] > 1 && (found < 0 || has(box.array_axes_, found))) return std::nullopt;
    box.array_axes_.push_back(found);
  }
  return box;
}

bool Box::is_whole_and_in_order(const Dims& array_shape) const {
  return shape_ == array_shape &&
         std::ranges::all_of(axis_range(0, rank_of(shape_)), [&](auto axis) {
           const auto found = array_axes_[static_cast<int>(axis)];
           return found == axis || found < 0;
         });
}

std::optional<Sink> Box::sink(const Sequel& sequel, const Tensor& out,
                              std::optional<Reducing> reducing) const {
  if (reducing) {
    Dims axes;
    for (const auto axis : pick(array_axes_, reducing->axes)) {
      if (axis >= 0) axes.push_back(axis);
    }
    if (axes.empty() || (finds_place(reducing->reduction) && !std::ranges::is_sorted(axes)))
      return std::nullopt;
    reducing->axes = sorted(axes);
  }
  const Expr formula =
      view_of(sequel.formula, [&](const Layout& leaf) { return in_array_axes(leaf); });
  return Sink{
      {sequel.carried, formula}, start_, with_layout(out, in_array_axes(layout_of(out))), reducing};
}

Layout Box::in_array_axes(const Layout& layout) const {
  Layout moved{layout.dtype, filled(rank_of(start_), 1), filled(rank_of(start_), 0), layout.offset};
  for (int axis = 0; axis < rank_of(array_axes_); ++axis) {
    const auto to = static_cast<int>(array_axes_[axis]);
    if (to < 0) continue;
    moved.shape[to] = layout.shape[axis];
    moved.strides[to] = layout.strides[axis];
  }
  return moved;
}

Expr reading(const Sequel& sequel, const Tensor& values) {
  Rewriter rewriter(sequel.formula);
  const Expr load = values;
  return rewriter.run([&](const NodePtr& node) {
    return loads(*node, sequel.carried) ? Internals::node(load) : rewriter.rebuilt(node);
  });
}

}  // namespace gpucompute::detail
