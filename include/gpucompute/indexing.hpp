/// @file
/// Formulas that pick, repeat and join elements.
///
/// They are index arithmetic inside whatever kernel reads them, and copy nothing. Each throws
/// InvalidArgument for an axis out of range, a result that is too large or has over eight axes, and
/// as the functions of expr.hpp do.
#pragma once

#include <complex>
#include <gpucompute/expr.hpp>
#include <vector>

namespace gpucompute {

/// What becomes of an index outside its axis. No mode ever touches memory outside the tensor.
enum class IndexMode {
  /// A negative one counts from the end. A bad one makes the queue's next wait throw
  /// InvalidArgument, which names it; take() reads the first element for it, and scatter() skips
  /// it.
  check,
  wrap,  ///< It is taken modulo the length.
  clip   ///< It moves to the nearer end, so a negative one is 0.
};

/// What surrounds `1 2 3`.
enum class PadMode {
  constant,   ///< `v v | 1 2 3 | v v`
  edge,       ///< `1 1 | 1 2 3 | 3 3`
  reflect,    ///< `3 2 | 1 2 3 | 2 1`
  symmetric,  ///< `2 1 | 1 2 3 | 3 2`
  wrap        ///< `2 3 | 1 2 3 | 1 2`
};

/// Options of pad().
struct PadOptions {
  DesignatedOnly _ = {};  ///< Leave it out, and name the other fields.
  /// How many elements to put first: an entry for each axis, one for all, or none.
  Dims before = {};
  /// The same for the end.
  Dims after = {};
  /// What those elements are.
  PadMode mode = PadMode::constant;
  /// For PadMode::constant. The dtype must be able to hold it.
  std::complex<double> value = 0;
};

/// How Queue::scatter joins a value to the element that it meets.
enum class Combine {
  assign,  ///< It replaces the element. Of equal indices, the last in C order wins.
  add,     ///< They are added. Floating sums depend on the order, which on a GPU varies from run to
           ///< run.
  min,     ///< As minimum().
  max      ///< As maximum().
};

/// Options of Queue::scatter.
struct ScatterOptions {
  DesignatedOnly _ = {};  ///< Leave it out, and name the other fields.
  /// The axis of `out` that the indices count along.
  int axis = 0;
  /// What a value does to the element.
  Combine combine = Combine::assign;
  /// What becomes of an index outside the axis.
  IndexMode mode = IndexMode::check;
};

#pragma GCC visibility push(default)

/// `x[..., indices, ...]`: the axes of the indices take the place of `axis`. Throws InvalidArgument
/// unless they are integers, or if the axis is empty and they are not.
Expr take(const Expr& x, const Expr& indices, int axis, IndexMode mode = IndexMode::check);
/// Picks from each line along `axis` with indices of its own, as those of argsort(). They have the
/// rank of `x`, and the other axes broadcast. Throws as take() does.
Expr take_along_axis(const Expr& x, const Expr& indices, int axis,
                     IndexMode mode = IndexMode::check);

/// Adds a border of any width. Throws InvalidArgument for a negative width, a wrong number of them,
/// a value that the dtype cannot hold, or an empty axis in a mode that copies elements.
Expr pad(const Expr& x, const PadOptions& options);
/// Joins the parts along an axis, and promotes their dtypes. More than four are first written to
/// memory. Throws InvalidArgument if there are none, or unless their other axes are equal.
Expr concatenate(const std::vector<Expr>& parts, int axis = 0);
/// The same along a new axis, for parts of one shape.
Expr stack(const std::vector<Expr>& parts, int axis = 0);
/// Reverses the axes, by default all.
Expr flip(const Expr& x, const Dims& axes = {});
/// Repeats `x` as a whole along its last axes, and along new leading ones if there are more repeats
/// than axes. Throws InvalidArgument for a negative count.
Expr tile(const Expr& x, const Dims& repeats);

/// Repeats each element along an axis. Throws InvalidArgument for a negative count.
Expr repeat(const Expr& x, std::int64_t count, int axis);
/// `x[1:] - x[:-1]` along an axis, `n` times over; of booleans, whether they differ. Throws
/// InvalidArgument if `n` is negative.
Expr diff(const Expr& x, std::int64_t n = 1, int axis = -1);

/// A matrix with ones on a diagonal, which lies that far above the main one, and zeros elsewhere.
/// Throws InvalidArgument for a negative length.
Expr eye(std::int64_t rows, std::int64_t columns, std::int64_t diagonal = 0,
         DType dtype = DType::f64);
/// The matrices in the last two axes, with zeros above a diagonal. Throws InvalidArgument for fewer
/// than two axes.
Expr tril(const Expr& x, std::int64_t diagonal = 0);
/// The same with zeros below it.
Expr triu(const Expr& x, std::int64_t diagonal = 0);

/// Shifts elements towards higher indices, wrapping around. With no axes, it shifts them as if `x`
/// were flat. Throws InvalidArgument for no shifts, or unless shifts and axes pair up or one of
/// them has a single entry.
Expr roll(const Expr& x, const Dims& shifts, const Dims& axes);
/// Moves frequency 0 to the middle of the axes, by default of all.
Expr fftshift(const Expr& x, const Dims& axes = {});
/// Undoes fftshift(), for odd lengths too.
Expr ifftshift(const Expr& x, const Dims& axes = {});
/// roll() of a tensor, or of whatever converts to one.
Expr roll(const Tensor& x, const Dims& shifts, const Dims& axes);
/// fftshift() of the same.
Expr fftshift(const Tensor& x, const Dims& axes = {});
/// ifftshift() of the same.
Expr ifftshift(const Tensor& x, const Dims& axes = {});

#pragma GCC visibility pop

}  // namespace gpucompute
