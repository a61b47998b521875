#include "graph/runs.hpp"

#include "graph/scatter.hpp"
#include "graph/searching.hpp"
#include "ops/transfer.hpp"

namespace gpucompute::detail {

Unique unique(const Evaluator& evaluator, const Expr& x) {
  Stream& stream = evaluator.stream;
  const auto size = product(x.shape());
  const Tensor inverse = stream.empty({size}, DType::i64, "unique");
  if (size == 0)
    return {stream.empty({0}, x.dtype()), inverse, inverse.reshape(x.shape()), inverse};

  const auto pick_at = [&](const Expr& values, const Tensor& places) {
    return evaluator.compute(take(values, places, 0, IndexMode::clip));
  };
  const Expr flat = evaluator.without_sources(x).reshape({size});
  const Tensor order = evaluator.compute(argsort(flat));
  const Tensor ordered = pick_at(flat, order);
  const Tensor starts_a_run = evaluator.compute(
      pad(ordered.slice(0, 1, {}) != ordered.slice(0, 0, -1), {.before = {1}, .value = 1}));
  const Tensor starts = nonzero(evaluator, starts_a_run)[0];
  scatter(evaluator, inverse, order, cumsum(starts_a_run) - 1, {.mode = IndexMode::clip});
  return {pick_at(ordered, starts), pick_at(order, starts), inverse.reshape(x.shape()),
          evaluator.compute(diff(pad(starts, {.after = {1}, .value = static_cast<double>(size)})))};
}

Tensor repeat(const Evaluator& evaluator, const Expr& x, const Expr& counts, int axis) {
  axis = normalize_axis(axis, rank_of(x.shape()), "repeat");
  const auto length = x.shape()[axis];
  if (is_inexact(counts.dtype())) fail("repeat: the counts are {}, not integers", counts.dtype());
  if (counts.shape().size() > 1 || !has({length, 1L}, product(counts.shape())))
    fail("repeat: the counts are {}, and axis {} of {} needs one or {}", counts.shape(), axis,
         x.shape(), length);
  if (length == 0) return evaluator.compute(x);

  const Expr each = evaluator.without_sources(cast(counts, DType::i64)).broadcast_to({length});
  const Tensor ends = evaluator.compute(cumsum(each));
  // A sum that has wrapped is negative on the way.
  const auto total = read_number(
      evaluator.stream, evaluator.compute(where(min(minimum(each, ends)) < 0, -1, ends.at(0, -1))));
  if (total < 0) fail("repeat: one of the counts is negative, or their sum overflows");
  return evaluator.compute(take(x, searchsorted(ends, arange(total), true), axis, IndexMode::clip));
}

}  // namespace gpucompute::detail
