// Formulas that depend on the order of values. Kernels sort and select along rows of real values,
// and all else is brought to that.
#include "expr/ordering.hpp"

#include <cmath>

#include "expr/reductions.hpp"
#include "expr/typing.hpp"

namespace gpucompute {
using namespace detail;
namespace {

/// Cannot be out of range.
Expr in_order(const Expr& rows, const Expr& order) {
  return take_along_axis(rows, order, -1, IndexMode::clip);
}

Expr order_of_rows(const Expr& rows) {
  if (!is_complex(rows.dtype()))
    return computed(Operation::argsort, DType::i64, rows.shape(), {rows});
  // Stable sorts, from the key that matters least. A NaN in either part sends a value to the end.
  Expr order = order_of_rows(imag(rows));
  const Expr nans = cast(isnan(real(rows)), DType::u8) * 2 + isnan(imag(rows));
  for (const Expr& key : {real(rows), nans})
    order = in_memory(in_order(order, order_of_rows(in_order(key, order))));
  return order;
}

Expr sorted_rows(const Expr& rows) {
  if (is_complex(rows.dtype())) return in_order(rows, order_of_rows(rows));
  return computed(Operation::sort, rows.dtype(), rows.shape(), {rows});
}

/// What `blend` makes of the two values around a place in the sorted order, or NaN.
template <class Blend>
Expr around_share(const Expr& x, double share, const ReduceOptions& options,
                  std::string_view operation, const Blend& blend) {
  refuse_out(options, operation);
  const ReducedAxes axes(x.shape(), options, operation);
  const DType dtype = result_type(Reduction::mean, x.dtype());
  if (axes.count == 0) return full(axes.result_shape, NAN, dtype);
  const Expr rows = x.transpose(concatenate(axes.kept, axes.reduced))
                        .reshape(concatenate(pick(x.shape(), axes.kept), {axes.count}));

  const auto last = axes.count - 1;
  const double place = share * static_cast<double>(last);
  const auto below = std::min(static_cast<std::int64_t>(place), last);
  const std::array places{below, std::min(below + 1, last), last};
  const bool selects = !is_complex(x.dtype());
  const Expr found = cast(selects ? select(rows, places) : sorted_rows(rows),
                          term_type(Reduction::mean, x.dtype()));
  const auto value = [&](int which) {
    return found.at(-1, selects ? which : places.at(static_cast<std::size_t>(which)));
  };

  const double fraction = place - static_cast<double>(below);
  const Expr between = fraction == 0 ? value(0) : blend(value(0), value(1), fraction);
  return cast(where(isnan(value(2)), value(2), between), dtype).reshape(axes.result_shape);
}

/// The f32 that has the same place among others of its kind as the number itself.
Expr as_bound(const Scalar& number, bool right) {
  const auto exact = value_of(number).real();
  auto bound = static_cast<float>(exact);
  if (right ? bound > exact : bound < exact)
    bound = std::nextafter(bound, right ? -INFINITY : INFINITY);
  return typed_scalar(Scalar(bound));
}

}  // namespace

Expr detail::select(const Expr& rows, const SelectedPlaces& places) {
  return computed(Operation::select, rows.dtype(), with(rows.shape(), -1, std::ssize(places)),
                  {rows}, Dims(places));
}

Expr detail::swap_with_last(const Expr& x, int axis) {
  Dims order = axis_range(0, rank_of(x.shape()));
  std::swap(order[axis], order[-1]);
  return x.transpose(order);
}

Expr sort(const Expr& x, int axis) {
  axis = normalize_axis(axis, rank_of(x.shape()), "sort");
  return swap_with_last(sorted_rows(swap_with_last(x, axis)), axis);
}

Expr argsort(const Expr& x, int axis) {
  axis = normalize_axis(axis, rank_of(x.shape()), "argsort");
  return swap_with_last(order_of_rows(swap_with_last(x, axis)), axis);
}

Expr median(const Expr& x, const ReduceOptions& options) {
  return around_share(x, 0.5, options, "median",
                      [](const Expr& low, const Expr& high, double) { return (low + high) / 2; });
}

Expr quantile(const Expr& x, double q, const ReduceOptions& options) {
  if (!(q >= 0 && q <= 1)) fail("quantile: q is {}, and must be from 0 to 1", q);
  if (is_complex(x.dtype())) fail("quantile: takes real values, not {}", x.dtype());
  // From the nearer end, so that the result never passes the other.
  return around_share(x, q, options, "quantile",
                      [](const Expr& low, const Expr& high, double fraction) {
                        const bool is_past_half = fraction >= 0.5;
                        return where(is_past_half, high, low) +
                               (high - low) * (is_past_half ? fraction - 1 : fraction);
                      });
}

Expr searchsorted(const Expr& sorted, const Expr& values, bool right) {
  if (sorted.shape().size() != 1)
    fail("searchsorted: the sorted values have the shape {}, and must have one axis",
         sorted.shape());
  DType dtype = common_type(sorted, values);
  if (is_out_of_range(values, dtype)) dtype = promote(dtype, values.dtype());
  if (dtype == DType::f16) dtype = DType::f32;  // Kernels hold it so.
  const Expr wanted = dtype == DType::f32 && node_of(values).is_weak
                          ? as_bound(std::get<Scalar>(node_of(values).payload), right)
                          : cast(values, dtype);
  const Expr row = in_memory(cast(sorted, dtype));
  const auto& tensor = std::get<Tensor>(node_of(row).payload);
  std::vector arguments{Internals::node(wanted)};
  for (const Scalar& scalar : {Scalar(tensor.size()), Scalar(tensor.strides()[0]), Scalar(right)})
    arguments.push_back(Internals::node(typed_scalar(scalar)));
  if (const auto source = node_of(row).source()) arguments.push_back(source);
  return make_node(Operation::search, DType::i64, values.shape(), std::move(arguments), tensor);
}

}  // namespace gpucompute
