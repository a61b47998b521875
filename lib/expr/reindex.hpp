// Rearranging the elements of a formula. Elementwise arithmetic does not care where an element is,
// so a view or a lookup passes through it, and only changes where the leaves are read.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "expr/node.hpp"

namespace gpucompute::detail {

/// Where the new elements lie in one leaf.
struct Place {
  Layout layout;                      // Of the new shape.
  std::optional<Expr> distance = {};  // To add to that layout's offsets.
  bool may_lie_outside = false;       // Then the leaf is read only under the mask.
};

struct Reindexing {
  Dims shape;
  /// Gets the layout of a leaf, broadcast to the formula's shape.
  std::function<Place(const Layout& leaf)> place;
  /// False where the element will not be used. Its value is then arbitrary.
  std::optional<Expr> mask = {};
};

Expr reindex(const Expr& x, const Reindexing& reindexing);

/// Applies one of the functions of core/layout.hpp.
Expr view_of(const Expr& x, const std::function<Layout(const Layout&)>& view);

/// Expr::slice, but it never adds a source.
Expr sliced(const Expr& x, int axis, std::optional<std::int64_t> start,
            std::optional<std::int64_t> stop, std::int64_t step = 1);

/// Each rearrangement copies the formula, so a stencil in a loop would double it at every step.
/// This puts a large one into memory. `look_up` and `embed` call it.
Expr small_enough_to_copy(const Expr& x);

/// Unlike a tensor, a formula can take any shape of the same size.
Expr reshaped(const Expr& x, const Dims& shape);

/// An i32 or i64 index for some axes. Each must lie within its axis.
using AxisIndices = std::map<int, Expr>;

/// The elements of `x` at these indices, which broadcast to `shape`. So do the other axes of `x`.
Expr look_up(const Expr& x, const Dims& shape, const AxisIndices& indices);

/// `x` with its first element at `start` of a larger shape. It has a value only where `mask`, which
/// must be false outside it, is true.
Expr embed(const Expr& x, const Dims& shape, const Dims& start, const Expr& mask);

/// Each element's index along one axis of a shape, from `first`. It is i32 if that leaves room for
/// arithmetic on it, because a GPU takes two or more instructions for each operation on i64.
Expr coordinate(const Dims& shape, int axis, std::int64_t first = 0);

/// For indices, which are not negative. Unsigned division takes fewer instructions.
Expr quotient_of(const Expr& index, std::int64_t divisor);
Expr remainder_of(const Expr& index, std::int64_t divisor);
/// Whether it is from 0 up to `length`, in one comparison.
Expr lies_within(const Expr& index, std::int64_t length);

}  // namespace gpucompute::detail
