// Picking elements by indices that the user gives.
#include "expr/indexing.hpp"

#include "expr/reindex.hpp"
#include "expr/rewriter.hpp"

namespace gpucompute {
using namespace detail;
namespace {

/// `x` and the indices have the rank of `shape`.
Expr pick_along(const Expr& x, const Expr& indices, int axis, const Dims& shape, IndexMode mode,
                IndexUser user) {
  check_shape(shape, x.dtype(), name_of(user));
  const Expr resolved = resolve_indices(indices, x.shape()[axis], mode, user);
  if (mode != IndexMode::check) return look_up(x, shape, {{axis, resolved}});
  Expr picked = look_up(x, shape, {{axis, maximum(resolved, 0)}});
  // Values that repeat along the axis need no index, and a bad one must be reported all the same.
  const bool is_checked =
      std::ranges::count(Rewriter(picked).order(), Internals::node(resolved)) != 0;
  return is_checked ? picked : where(resolved < 0, picked, picked);
}

}  // namespace

Expr detail::resolve_indices(const Expr& indices, std::int64_t length, IndexMode mode,
                             IndexUser user) {
  if (!is_integer(indices.dtype())) {
    fail("{}: the indices are {}, and must be integers{}", name_of(user), indices.dtype(),
         indices.dtype() == DType::boolean ? "; extract and where take a mask" : "");
  }
  if (length == 0 && product(indices.shape()) != 0)
    fail("{}: the axis is empty, so no index can lie in it", name_of(user));
  // The upper half of u64 must not pass for negative.
  const bool is_u64 = indices.dtype() == DType::u64;
  const Expr index = cast(is_u64 ? minimum(indices, INT64_MAX) : indices, DType::i64);
  switch (mode) {
    case IndexMode::wrap:
      return is_u64 ? cast(mod(indices, length), DType::i64) : mod(index, length);
    case IndexMode::clip: return clip(index, 0, length - 1);
    case IndexMode::check:
      return make_node(Operation::check_index, DType::i64,
                       {index, typed_scalar(Scalar(length)),
                        typed_scalar(Scalar(static_cast<std::int32_t>(user)))});
  }
  fail("{}: {} is not an IndexMode", name_of(user), static_cast<int>(mode));
}

Expr take(const Expr& x, const Expr& indices, int axis, IndexMode mode) {
  const int rank = rank_of(x.shape());
  const int index_rank = rank_of(indices.shape());
  axis = normalize_axis(axis, rank, "take");
  if (index_rank == 0) return take(x, indices.expand_dims(0), axis, mode).squeeze(axis);
  check_rank(rank - 1 + index_rank, "take");
  const Dims shape = replaced(x.shape(), axis, axis + 1, indices.shape());
  return pick_along(x.reshape(replaced(x.shape(), axis + 1, axis + 1, filled(index_rank - 1, 1))),
                    indices.reshape(concatenate(indices.shape(), filled(rank - 1 - axis, 1))), axis,
                    shape, mode, IndexUser::take);
}

Expr take_along_axis(const Expr& x, const Expr& indices, int axis, IndexMode mode) {
  axis = normalize_axis(axis, rank_of(x.shape()), "take_along_axis");
  if (indices.shape().size() != x.shape().size()) {
    fail(
        "take_along_axis: the indices of shape {} must have as many axes as the values, of shape "
        "{}",
        indices.shape(), x.shape());
  }
  const Dims shape = broadcast_shapes(with(x.shape(), axis, indices.shape()[axis]), indices.shape(),
                                      "take_along_axis");
  return pick_along(x, indices, axis, shape, mode, IndexUser::take_along_axis);
}

}  // namespace gpucompute
