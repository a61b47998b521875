#include "expr/reindex.hpp"

namespace gpucompute {
using detail::Layout;
using detail::view_of;

Expr Expr::reshape(const Dims& shape) const { return detail::reshaped(*this, shape); }

Expr Expr::transpose(const Dims& axes) const {
  return view_of(*this, [&](const Layout& of) { return detail::transpose(of, axes); });
}

Expr Expr::slice(int axis, std::optional<std::int64_t> start, std::optional<std::int64_t> stop,
                 std::int64_t step) const {
  return detail::sliced(detail::small_enough_to_copy(*this), axis, start, stop, step);
}

Expr Expr::at(int axis, std::int64_t index) const {
  return view_of(*this, [&](const Layout& of) { return detail::at(of, axis, index); });
}

Expr Expr::broadcast_to(const Dims& shape) const {
  return view_of(*this,
                 [&](const Layout& of) { return detail::broadcast_to(of, shape, "broadcast_to"); });
}

Expr Expr::expand_dims(int axis) const {
  return view_of(*this, [&](const Layout& of) { return detail::expand_dims(of, axis); });
}

Expr Expr::squeeze(int axis) const {
  return view_of(*this, [&](const Layout& of) { return detail::squeeze(of, axis); });
}

Expr Expr::sliding_window(int axis, std::int64_t length, std::int64_t step) const {
  return view_of(*this,
                 [&](const Layout& of) { return detail::sliding_window(of, axis, length, step); });
}

}  // namespace gpucompute
