#include "graph/searching.hpp"

#include "expr/ordering.hpp"
#include "expr/reindex.hpp"
#include "ops/map.hpp"
#include "ops/scan.hpp"
#include "ops/sort.hpp"
#include "ops/transfer.hpp"

namespace gpucompute::detail {
namespace {

Expr pick_from_rows(const Expr& rows, const Expr& indices) {
  return take_along_axis(rows, indices, -1, IndexMode::clip);
}

/// Largest first, and equal ones in their order.
Expr falling_order(const Expr& rows) {
  return rows.shape()[-1] - 1 - flip(argsort(flip(rows, {-1})), {-1});
}

/// The indices of each row's k largest values, with equal ones in their order: all that are above
/// the least of them, and then as many of that as there is room for.
Tensor find_largest(const Evaluator& evaluator, const Tensor& rows, std::int64_t k) {
  Stream& encoder = evaluator.stream;
  const auto place = rows.shape()[-1] - k;
  const Tensor least = evaluator.compute(select(rows, {place, place, place})).slice(-1, 0, 1);
  const Expr is_equal = (rows == least) | (isnan(rows) & isnan(least));
  const Expr is_above = (rows > least) | (isnan(rows) & ~isnan(least));
  const Expr rank = arange(k);
  const Expr count_above = sum(is_above, {.axes = {-1}, .keepdims = true});
  return evaluator.compute(
      where(rank < count_above, list_indices(encoder, is_above, k),
            pick_from_rows(list_indices(encoder, is_equal, k), rank - count_above)));
}

/// Waits, to learn how many there are.
Tensor flat_nonzero(const Evaluator& evaluator, const Expr& x) {
  Stream& stream = evaluator.stream;
  const Expr mask = evaluator.without_sources(cast(x, DType::boolean));
  const auto count = read_number(stream, evaluator.compute(sum(mask)));
  return list_indices(stream, mask.reshape({product(mask.shape())}), count);
}

}  // namespace

TopK top_k(const Evaluator& evaluator, const Expr& x, std::int64_t k, int axis) {
  Stream& encoder = evaluator.stream;
  axis = normalize_axis(axis, rank_of(x.shape()), "top_k");
  const auto length = x.shape()[axis];
  if (k < 0 || k > length)
    fail("top_k: k is {}, and axis {} of {} has {} values", k, axis, x.shape(), length);
  if (const Dims shape = with(x.shape(), axis, k); product(shape) == 0)
    return {encoder.empty(shape, x.dtype()), encoder.empty(shape, DType::i64)};

  Expr rows = evaluator.without_sources(swap_with_last(x, axis));
  Expr indices = falling_order(rows).slice(-1, 0, k);
  if (!is_complex(x.dtype()) && length > longest_short_row(encoder.device(), x.dtype()) &&
      k < length / 2) {
    const Tensor values = contiguous(encoder, in_tensor(encoder, rows, "top_k"));
    const Tensor largest = find_largest(evaluator, values, k);
    rows = values;
    indices = pick_from_rows(largest, falling_order(pick_from_rows(rows, largest)));
  }
  const Tensor found = evaluator.compute(swap_with_last(indices, axis));
  return {
      evaluator.compute(take_along_axis(swap_with_last(rows, axis), found, axis, IndexMode::clip)),
      found};
}

std::vector<Tensor> nonzero(const Evaluator& evaluator, const Expr& x) {
  Stream& stream = evaluator.stream;
  const Dims shape = x.shape();
  if (shape.empty()) fail("nonzero: the value has no axes to give indices for; reshape it to (1)");
  const Tensor flat = flat_nonzero(evaluator, x);
  if (shape.size() == 1) return {flat};
  const Dims strides = contiguous_strides(shape);
  std::vector<Tensor> indices;
  for (int axis = 0; axis < rank_of(shape); ++axis)
    indices.push_back(eval(stream, remainder_of(quotient_of(flat, strides[axis]), shape[axis])));
  return indices;
}

Tensor extract(const Evaluator& evaluator, const Expr& condition, const Expr& x) {
  const auto size = product(x.shape());
  if (product(condition.shape()) != size) {
    fail(
        "extract: the condition of shape {} must have as many elements as the values, of shape {}; "
        "broadcast_to repeats it",
        condition.shape(), x.shape());
  }
  return evaluator.compute(
      take(x.reshape({size}), flat_nonzero(evaluator, condition), 0, IndexMode::clip));
}

}  // namespace gpucompute::detail
