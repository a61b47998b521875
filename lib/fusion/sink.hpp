// Where the result of a transform goes: through a formula, and into memory or into a reduction.
#pragma once

#include "expr/node.hpp"
#include "fft/fusion.hpp"

namespace gpucompute::detail {

/// It takes a box out of the result, and has the result's axes.
struct Sink {
  Sequel sequel;  // Its formula has the shape of the box.
  Dims start;     // Of the box.
  Tensor out;     // The box's shape, but for the length 1 on reduced axes.
  std::optional<Reducing> reducing = {};

  Dims shape() const { return sequel.formula.shape(); }
  /// Whether the values go into `out` as they are.
  bool is_copy() const;
  /// Whether one work-group might store where another has yet to read for this formula.
  bool might_overwrite(const Expr& formula) const;
  /// Does its work with kernels of its own, on the box's values.
  void drain(Encoder& encoder, const Tensor& values) const;
};

Sink copy_into(const Tensor& out, const Dims& start);
inline Sink copy_into(const Tensor& out) { return copy_into(out, filled(rank_of(out.shape()), 0)); }

/// A view of a contiguous array that takes a box out of it, with the axes in any order.
class Box {
 public:
  /// Nothing for any other view.
  static std::optional<Box> find(const Layout& view, const Dims& array_shape);

  bool is_whole_and_in_order(const Dims& array_shape) const;
  /// The formula, `out` and the reduction have the view's axes, and `out` keeps reduced ones.
  /// Nothing if the reduction would have no axis left, or count its places in another order.
  std::optional<Sink> sink(const Sequel& sequel, const Tensor& out,
                           std::optional<Reducing> reducing) const;

 private:
  Layout in_array_axes(const Layout& layout) const;

  Dims shape_;       // Of the view.
  Dims array_axes_;  // For each of its axes; -1 for one of length 1.
  Dims start_;
};

/// The formula, with these values in place of the carried ones.
Expr reading(const Sequel& sequel, const Tensor& values);

}  // namespace gpucompute::detail
