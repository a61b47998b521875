// Brings every scatter to what the device has atomic operations for.
#include "graph/scatter.hpp"

#include "expr/indexing.hpp"
#include "expr/rewriter.hpp"
#include "expr/typing.hpp"
#include "ops/map.hpp"
#include "ops/scatter.hpp"

namespace gpucompute::detail {
namespace {

/// Its expressions have no sources, and do not read the tensor that they are scattered into.
struct Scatter {
  const Evaluator& evaluator;
  int axis;
  Expr indices;  // Within the axis, or -1.
  Expr values;   // In the shape that take() would give.
  Encoder& encoder = evaluator.stream;

  /// The indices' shape, so that it broadcasts against the values.
  Expr along_axis(const Expr& x, int rank_of_out) const {
    return x.reshape(concatenate(x.shape(), filled(rank_of_out - 1 - axis, 1)));
  }

  void run(const Tensor& out, Combine combine) const {
    const Expr index = along_axis(indices, rank_of(out.shape()));
    const int index_rank = rank_of(indices.shape());
    const Expr line =
        position(replaced(out.shape(), axis, axis + 1, filled(index_rank, 1)),
                 replaced(out.strides(), axis, axis + 1, filled(index_rank, 0)), out.offset());
    scatter_to(encoder, out, where(index < 0, -1, line + index * out.strides()[axis]), values,
               combine);
  }

  Scatter with_values(const Expr& others) const { return {evaluator, axis, indices, others}; }

  /// For each element of `shape`, the highest of the tickets that it is sent, or 0. The values are
  /// tickets from 1 to their count.
  Tensor highest_tickets(const Dims& shape) const {
    const DType dtype = product(values.shape()) <= UINT32_MAX ? DType::u32 : DType::u64;
    if (!has_atomic(encoder.device(), Combine::max, dtype))
      fail<Unsupported>(
          "scatter: {} has no 64-bit atomics, so it takes under 2^32 values at a time",
          encoder.device().info().name);
    Tensor highest = zeros(encoder, shape, dtype);
    with_values(cast(values, dtype)).run(highest, Combine::max);
    return highest;
  }

  void assign_last(const Tensor& out) const {
    const Expr tickets = position(indices.shape(), contiguous_strides(indices.shape()), 1);
    const Tensor last =
        Scatter{evaluator, 0, indices, tickets}.highest_tickets({out.shape()[axis]});
    const Expr wins = cast(take(last, indices, 0, IndexMode::clip), DType::i64) == tickets;
    Scatter{evaluator, axis, where(wins, indices, -1), values}.run(out, Combine::assign);
  }

  void through_32_bits(const Tensor& out, Combine combine) const {
    const DType wide = is_inexact(out.dtype()) ? DType::f32 : DType::i32;
    const Tensor totals = eval(encoder, cast(out, wide));
    const bool is_or = out.dtype() == DType::boolean && combine == Combine::add;
    with_values(cast(values, wide)).run(totals, is_or ? Combine::max : combine);
    assign(encoder, out, cast(totals, out.dtype()), "scatter");
  }

  /// A value's place in the sorted order is its ticket. A NaN sorts last, and so wins.
  void by_sorting(const Tensor& out, Combine combine) const {
    const Expr flat = values.reshape({-1});
    const Expr reversed = is_integer(out.dtype()) ? ~flat : -flat;
    const Tensor order = evaluator.compute(argsort(combine == Combine::min ? reversed : flat));
    const Tensor tickets = encoder.empty(order.shape(), DType::i64);
    scatter_to(encoder, tickets, order, arange(order.size()) + 1, Combine::assign);
    const Tensor highest =
        with_values(tickets.reshape(values.shape())).highest_tickets(out.shape());
    const Expr winner = take(flat, take(order, cast(highest, DType::i64) - 1, 0, IndexMode::clip),
                             0, IndexMode::clip);
    evaluator.compute_into(
        out,
        where(highest, combine == Combine::min ? minimum(out, winner) : maximum(out, winner), out),
        "scatter");
  }
};

/// An integer that wrapped around would win a comparison that it should lose.
Expr saturated(const Expr& integers, DType to) {
  if (promote(integers.dtype(), to) == to || node_of(integers).is_weak) return integers;
  const bool is_signed = kind_of(to) == Kind::signed_integer;
  const auto highest =
      static_cast<std::int64_t>(UINT64_MAX >> (64 - 8 * size_of(to) + (is_signed ? 1 : 0)));
  return clip(integers, is_signed ? -highest - 1 : 0, highest);
}

}  // namespace

void scatter(const Evaluator& evaluator, const Tensor& out, const Expr& indices, const Expr& values,
             const ScatterOptions& options) {
  Stream& encoder = evaluator.stream;
  const Combine combine = options.combine;
  if (combine < Combine::assign || combine > Combine::max)
    fail("scatter: {} is not a Combine", static_cast<int>(combine));
  encoder.check_output(out, "scatter");
  const int axis = normalize_axis(options.axis, rank_of(out.shape()), "scatter");
  check_rank(rank_of(out.shape()) - 1 + rank_of(indices.shape()), "scatter");
  const Dims shape = replaced(out.shape(), axis, axis + 1, indices.shape());
  check_shape(shape, out.dtype(), "scatter");
  broadcast_to(contiguous_layout(values.shape(), out.dtype()), shape, "scatter");
  const Expr checked =
      resolve_indices(indices, out.shape()[axis], options.mode, IndexUser::scatter);
  Expr converted = for_output(values, out.dtype(), "scatter");
  if (combine >= Combine::min && is_integer(values.dtype()) && is_integer(out.dtype()))
    converted = cast(saturated(values, out.dtype()), out.dtype());
  converted = cast(converted, out.dtype());
  encoder.device().require(out.dtype(), "scatter");
  if (product(shape) == 0) return;

  const auto apart_from_out = [&](const Expr& expr) {
    const Expr rest = evaluator.without_sources(expr);
    return may_read(rest, out) ? eval(encoder, rest) : rest;
  };
  const Scatter job{evaluator, axis, apart_from_out(checked),
                    apart_from_out(converted).broadcast_to(shape)};
  if (combine == Combine::assign) return job.assign_last(out);
  if (has_atomic(encoder.device(), combine, out.dtype())) return job.run(out, combine);
  if (size_of(out.dtype()) < 4) return job.through_32_bits(out, combine);
  if (combine != Combine::add) return job.by_sorting(out, combine);
  fail<Unsupported>(
      "scatter: adding {} values needs 64-bit atomics, which {} lacks; cast to f32 or c64 first",
      out.dtype(), encoder.device().info().name);
}

}  // namespace gpucompute::detail
