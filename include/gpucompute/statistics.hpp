/// @file
/// Reductions, running totals and sorting, as parts of a formula.
///
/// A Queue computes each with kernels of its own, once however often the formula uses it. Each
/// function throws InvalidArgument for an axis that is out of range or named twice, and for options
/// with `out` set; Queue::assign does that job.
#pragma once

#include <gpucompute/expr.hpp>

namespace gpucompute {

/// Options of sum(), Queue::sum and the other reductions.
struct ReduceOptions {
  DesignatedOnly _ = {};  ///< Leave it out, and name the other fields.
  /// The axes to reduce. Empty: all.
  Dims axes = {};
  /// Keeps each reduced axis with length 1, so that the result broadcasts against the input.
  bool keepdims = false;
  /// For the Queue's members: where to write, if not to a new tensor. It needs the result's shape,
  /// and converts as in Queue::assign.
  Tensor out = {};
};

#pragma GCC visibility push(default)

/// As Queue::sum.
Expr sum(const Expr& x, const ReduceOptions& options = {});
/// As Queue::mean.
Expr mean(const Expr& x, const ReduceOptions& options = {});
/// As Queue::min.
Expr min(const Expr& x, const ReduceOptions& options = {});
/// As Queue::max.
Expr max(const Expr& x, const ReduceOptions& options = {});
/// As Queue::argmin.
Expr argmin(const Expr& x, const ReduceOptions& options = {});
/// As Queue::argmax.
Expr argmax(const Expr& x, const ReduceOptions& options = {});
/// The product, and 1 of no elements. Its dtype is that of sum().
Expr prod(const Expr& x, const ReduceOptions& options = {});
/// Whether some value is not zero.
Expr any(const Expr& x, const ReduceOptions& options = {});
/// Whether no value is zero.
Expr all(const Expr& x, const ReduceOptions& options = {});

/// The sum of the squared distances from the mean, divided by the count less `ddof`. It is real,
/// and f64 for integers. A large mean costs no accuracy.
Expr var(const Expr& x, const ReduceOptions& options = {}, double ddof = 0);
/// The square root of var().
Expr stddev(const Expr& x, const ReduceOptions& options = {}, double ddof = 0);

/// The middle value, or the mean of the two. NaN if any value is, or if there are none. Booleans
/// and integers give f64.
Expr median(const Expr& x, const ReduceOptions& options = {});
/// The value that a share `q` of the others lie below, interpolated linearly; otherwise as
/// median(). Throws InvalidArgument unless `q` is from 0 to 1, and for complex values.
Expr quantile(const Expr& x, double q, const ReduceOptions& options = {});

/// The running sum along an axis, in the dtype of sum(). The order of additions is fixed, but is
/// not one by one.
Expr cumsum(const Expr& x, int axis = -1);
/// The running product, in the way of cumsum().
Expr cumprod(const Expr& x, int axis = -1);

/// Sorts along an axis, from low to high. It is stable, -0.0 equals 0.0, and NaN comes last.
/// Complex values go by their real parts first.
Expr sort(const Expr& x, int axis = -1);
/// Where each element of sort() came from, as i64.
Expr argsort(const Expr& x, int axis = -1);
/// How many elements of `sorted` come before each value in the order of sort(), as i64. With
/// `right`, equal ones count too. Throws InvalidArgument unless `sorted` has one axis.
Expr searchsorted(const Expr& sorted, const Expr& values, bool right = false);

#pragma GCC visibility pop

/// What Queue::top_k gives, largest first.
struct TopK {
  Tensor values;   ///< The elements.
  Tensor indices;  ///< Where they were along the axis, as i64.
};

/// What Queue::unique gives. All but the values are i64.
struct Unique {
  Tensor values;   ///< Each value once, in the order of sort().
  Tensor indices;  ///< Where each first occurs, in C order.
  Tensor inverse;  ///< For each element, its place among the values. It has the input's shape.
  Tensor counts;   ///< How often each occurs.
};

}  // namespace gpucompute
