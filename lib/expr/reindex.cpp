#include "expr/reindex.hpp"

#include "expr/rewriter.hpp"

namespace gpucompute::detail {
namespace {

/// Broadcast axes get the length 1, so that a part of a formula stays as small as its leaves.
Layout without_repeats(Layout layout) {
  for (int axis = 0; axis < rank_of(layout.shape); ++axis) {
    if (layout.strides[axis] == 0 && layout.shape[axis] > 1) layout.shape[axis] = 1;
  }
  return layout;
}

Expr offsets_of(const Place& place, std::int64_t origin) {
  const Layout layout = without_repeats(place.layout);
  if (place.distance && product(layout.shape) == 1 && layout.offset == origin)
    return *place.distance;
  const Expr regular = position(layout.shape, layout.strides, layout.offset - origin);
  return place.distance ? regular + *place.distance : regular;
}

/// A node like this one, with the shape that these arguments give it.
NodePtr with_arguments(const Node& node, Operation operation, std::vector<NodePtr> arguments) {
  Dims shape;
  for (const auto& argument : arguments) {
    if (!argument->is_source())
      shape = broadcast_shapes(shape, argument->shape, name_of(operation));
  }
  return std::make_shared<Node>(operation, node.dtype, shape, std::move(arguments), node.payload);
}

class Reindexer {
 public:
  Reindexer(const Expr& x, const Reindexing& reindexing)
      : root_(node_of(x)),
        reindexing_(reindexing),
        rewriter_(x, [](const Node& node) { return !node.is_source(); }) {}

  Expr run() {
    Expr result = rewriter_.run([&](const NodePtr& original) { return rebuild(original); });
    if (result.shape() == reindexing_.shape) return result;
    return make_node(Operation::cast, root_.dtype, reindexing_.shape, {Internals::node(result)});
  }

 private:
  NodePtr rebuild(const NodePtr& original) {
    const Node& node = *original;
    auto arguments = rewriter_.current_arguments(node);
    const auto& mask = reindexing_.mask;
    switch (node.operation) {
      case Operation::scalar: return original;
      case Operation::load: return load(node, std::move(arguments));
      case Operation::position:
        return Internals::node(offsets_of(place_in(std::get<Layout>(node.payload)), 0));
      case Operation::cast:
        if (arguments[0]->dtype == node.dtype) return arguments[0];  // It only gave a shape.
        break;
      case Operation::gather:
        if (mask) add_mask(arguments);
        break;
      case Operation::check_index:
        if (mask) arguments[0] = Internals::node(where(*mask, Internals::expr(arguments[0]), 0));
        break;
      default: break;
    }
    return with_arguments(node, node.operation, std::move(arguments));
  }

  /// The arguments are the source, or none.
  NodePtr load(const Node& node, std::vector<NodePtr> arguments) const {
    const auto& tensor = std::get<Tensor>(node.payload);
    const Place place = place_in(layout_of(tensor));
    if (!place.distance && !place.may_lie_outside) {
      const Layout layout = &node == &root_ ? place.layout : without_repeats(place.layout);
      return std::make_shared<Node>(Operation::load, node.dtype, layout.shape, std::move(arguments),
                                    with_layout(tensor, layout));
    }
    arguments.insert(arguments.begin(), Internals::node(offsets_of(place, tensor.offset())));
    if (place.may_lie_outside) add_mask(arguments);
    return with_arguments(node, Operation::gather, std::move(arguments));
  }

  void add_mask(std::vector<NodePtr>& of_gather) const {
    if (of_gather.size() > 1 && !of_gather[1]->is_source()) {
      of_gather[1] = Internals::node(Internals::expr(of_gather[1]) & *reindexing_.mask);
    } else {
      of_gather.insert(of_gather.begin() + 1, Internals::node(*reindexing_.mask));
    }
  }

  Place place_in(const Layout& leaf) const {
    return reindexing_.place(broadcast_to(leaf, root_.shape, "eval"));
  }

  const Node& root_;
  const Reindexing& reindexing_;
  Rewriter rewriter_;
};

DType index_type(std::int64_t length) { return length < (1 << 30) ? DType::i32 : DType::i64; }

Expr as_unsigned(const Expr& index) {
  return cast(index, index.dtype() == DType::i32 ? DType::u32 : DType::u64);
}

/// Turns indices into distances. Leaves with equal strides share the arithmetic.
class Distances {
 public:
  explicit Distances(AxisIndices indices) : indices_(std::move(indices)) {}

  std::optional<Expr> in(const Layout& leaf) {
    std::optional<Expr> total;
    for (const auto& [axis, index] : indices_) {
      const auto stride = leaf.strides[axis];
      if (stride == 0) continue;
      const Expr wide = cast(index, DType::i64);
      const Expr& term =
          terms_.try_emplace({axis, stride}, stride == 1 ? wide : wide * stride).first->second;
      total = total ? *total + term : term;
    }
    return total;
  }

 private:
  AxisIndices indices_;
  std::map<std::pair<int, std::int64_t>, Expr> terms_;
};

/// The layout over a shape of the same rank. Axes that grow from the length 1 repeat.
Layout stretched(Layout layout, const Dims& shape) {
  for (int axis = 0; axis < rank_of(shape); ++axis) {
    if (layout.shape[axis] == 1) layout.strides[axis] = 0;
  }
  layout.shape = shape;
  return layout;
}

}  // namespace

Expr reindex(const Expr& x, const Reindexing& reindexing) { return Reindexer(x, reindexing).run(); }

Expr view_of(const Expr& x, const std::function<Layout(const Layout&)>& view) {
  return reindex(x, {view(contiguous_layout(x.shape(), x.dtype())).shape,
                     [&](const Layout& leaf) { return Place{view(leaf)}; }});
}

Expr sliced(const Expr& x, int axis, std::optional<std::int64_t> start,
            std::optional<std::int64_t> stop, std::int64_t step) {
  return view_of(x, [&](const Layout& of) { return slice(of, axis, start, stop, step); });
}

Expr small_enough_to_copy(const Expr& x) {
  constexpr int most_nodes = 150;
  if (node_of(x).cost.instructions <= most_nodes) return x;
  const Rewriter formula(x, [](const Node& node) { return !node.is_source(); });
  return formula.order().size() <= most_nodes ? x : in_memory(x);
}

Expr reshaped(const Expr& x, const Dims& shape) {
  const Layout dense = contiguous_layout(x.shape(), x.dtype());
  const Layout target = reshape(dense, shape);
  // Where strides cannot express it, the old coordinates come from the index in C order.
  std::optional<Distances> distances;
  const auto place = [&](const Layout& leaf) {
    if (const auto view = try_reshape(leaf, target.shape)) return Place{*view};
    if (!distances) {
      AxisIndices coordinates;
      Expr rest = cast(position(target.shape, target.strides), index_type(product(target.shape)));
      for (int axis = rank_of(dense.shape) - 1; axis >= 0; --axis) {
        if (dense.shape[axis] == 1) continue;
        const bool is_slowest = dense.shape[axis] * dense.strides[axis] == product(dense.shape);
        coordinates.emplace(axis, is_slowest ? rest : remainder_of(rest, dense.shape[axis]));
        rest = quotient_of(rest, dense.shape[axis]);
      }
      distances.emplace(std::move(coordinates));
    }
    return Place{{leaf.dtype, target.shape, filled(rank_of(target.shape), 0), leaf.offset},
                 distances->in(leaf)};
  };
  return reindex(x, {target.shape, place});
}

Expr look_up(const Expr& x, const Dims& shape, const AxisIndices& indices) {
  Distances distances(indices);
  const auto place = [&](const Layout& leaf) {
    Layout rest = stretched(leaf, shape);
    for (const auto& [axis, index] : indices) rest.strides[axis] = 0;
    return Place{rest, distances.in(leaf)};
  };
  return reindex(small_enough_to_copy(x), {shape, place});
}

Expr embed(const Expr& x, const Dims& shape, const Dims& start, const Expr& mask) {
  const auto place = [&](const Layout& leaf) {
    Place moved{stretched(leaf, shape)};
    for (int axis = 0; axis < rank_of(shape); ++axis) {
      const auto stride = moved.layout.strides[axis];
      moved.layout.offset -= start[axis] * stride;
      moved.may_lie_outside |= stride != 0 && shape[axis] != leaf.shape[axis];
    }
    return moved;
  };
  return reindex(small_enough_to_copy(x), {shape, place, mask});
}

Expr coordinate(const Dims& shape, int axis, std::int64_t first) {
  const int rank = rank_of(shape);
  return cast(
      position(with(filled(rank, 1), axis, shape[axis]), with(filled(rank, 0), axis, 1), first),
      index_type(shape[axis]));
}

Expr quotient_of(const Expr& index, std::int64_t divisor) {
  return cast(floor_divide(as_unsigned(index), divisor), index.dtype());
}

Expr remainder_of(const Expr& index, std::int64_t divisor) {
  return cast(mod(as_unsigned(index), divisor), index.dtype());
}

Expr lies_within(const Expr& index, std::int64_t length) { return as_unsigned(index) < length; }

}  // namespace gpucompute::detail
