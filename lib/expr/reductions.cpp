#include "expr/reductions.hpp"

#include "expr/reindex.hpp"

namespace gpucompute {
using namespace detail;
namespace {

Expr running(Reduction reduction, const Expr& x, int axis, std::string_view operation) {
  const Expr terms =
      cast(x.shape().empty() ? x.expand_dims(0) : x, term_type(reduction, x.dtype()));
  axis = normalize_axis(axis, rank_of(terms.shape()), operation);
  return cast(
      computed(Operation::scan, terms.dtype(), terms.shape(), {terms}, Reducing{reduction, {axis}}),
      result_type(reduction, x.dtype()));
}

/// In the precision of the terms.
Expr variance(const Expr& x, const ReduceOptions& options, double ddof,
              std::string_view operation) {
  refuse_out(options, operation);
  const ReducedAxes axes(x.shape(), options, operation);
  const Expr values = cast(x, term_type(Reduction::mean, x.dtype()));
  // The mean is rounded, by more than the spread if it is large. That of the distances from the
  // first value is small.
  const Expr shifted = values - view_of(values, [&](Layout layout) {
                         for (const auto axis : axes.reduced)
                           layout = slice(layout, static_cast<int>(axis), 0, 1, 1);
                         return layout;
                       });
  const Expr distance = shifted - mean(shifted, {.axes = options.axes, .keepdims = true});
  const Expr squares =
      is_complex(x.dtype()) ? square(real(distance)) + square(imag(distance)) : square(distance);
  return sum(squares, options) / std::max(static_cast<double>(axes.count) - ddof, 0.0);
}

DType spread_type(const Expr& x) { return real_of(result_type(Reduction::mean, x.dtype())); }

}  // namespace

ReducedAxes::ReducedAxes(const Dims& shape, const ReduceOptions& options,
                         std::string_view operation) {
  const Dims named = normalize_axes(options.axes, rank_of(shape), operation);
  for (int axis = 0; axis < rank_of(shape); ++axis) {
    const bool is_reduced = named.empty() || has(named, axis);
    (is_reduced ? reduced : kept).push_back(axis);
    if (!is_reduced || options.keepdims) result_shape.push_back(is_reduced ? 1 : shape[axis]);
  }
  count = product(pick(shape, reduced));
}

ReducedAxes detail::axes_of(Reduction reduction, const Dims& shape, const ReduceOptions& options) {
  const ReducedAxes axes(shape, options, name_of(reduction));
  if (axes.count == 0 && picks(reduction))
    fail("{}: there are no elements along the axes {} of {}", name_of(reduction), axes.reduced,
         shape);
  return axes;
}

DType detail::result_type(Reduction reduction, DType input) {
  if (finds_place(reduction)) return DType::i64;
  if (reduction == Reduction::any || reduction == Reduction::all) return DType::boolean;
  if (picks(reduction) || is_inexact(input)) return input;
  if (reduction == Reduction::mean) return DType::f64;
  return kind_of(input) == Kind::unsigned_integer ? DType::u64 : DType::i64;
}

DType detail::term_type(Reduction reduction, DType input) {
  const DType natural = picks(reduction) ? input : result_type(reduction, input);
  return natural == DType::f16 ? DType::f32 : natural;
}

void detail::refuse_out(const ReduceOptions& options, std::string_view operation) {
  if (options.out)
    fail("{0}: a formula has no `out`; write queue.assign(out, {0}(...))", operation);
}

Expr detail::reduction_of(Reduction reduction, const Expr& x, const ReduceOptions& options) {
  refuse_out(options, name_of(reduction));
  const auto axes = axes_of(reduction, x.shape(), options);
  return computed(Operation::reduce, result_type(reduction, x.dtype()), axes.result_shape, {x},
                  Reducing{reduction, axes.reduced, options.keepdims});
}

Expr sum(const Expr& x, const ReduceOptions& options) {
  return reduction_of(Reduction::sum, x, options);
}
Expr mean(const Expr& x, const ReduceOptions& options) {
  return reduction_of(Reduction::mean, x, options);
}
Expr min(const Expr& x, const ReduceOptions& options) {
  return reduction_of(Reduction::min, x, options);
}
Expr max(const Expr& x, const ReduceOptions& options) {
  return reduction_of(Reduction::max, x, options);
}
Expr argmin(const Expr& x, const ReduceOptions& options) {
  return reduction_of(Reduction::argmin, x, options);
}
Expr argmax(const Expr& x, const ReduceOptions& options) {
  return reduction_of(Reduction::argmax, x, options);
}
Expr prod(const Expr& x, const ReduceOptions& options) {
  return reduction_of(Reduction::prod, x, options);
}
Expr any(const Expr& x, const ReduceOptions& options) {
  return reduction_of(Reduction::any, x, options);
}
Expr all(const Expr& x, const ReduceOptions& options) {
  return reduction_of(Reduction::all, x, options);
}

Expr var(const Expr& x, const ReduceOptions& options, double ddof) {
  return cast(variance(x, options, ddof, "var"), spread_type(x));
}
Expr stddev(const Expr& x, const ReduceOptions& options, double ddof) {
  return cast(sqrt(variance(x, options, ddof, "stddev")), spread_type(x));
}

Expr cumsum(const Expr& x, int axis) { return running(Reduction::sum, x, axis, "cumsum"); }
Expr cumprod(const Expr& x, int axis) { return running(Reduction::prod, x, axis, "cumprod"); }

}  // namespace gpucompute
