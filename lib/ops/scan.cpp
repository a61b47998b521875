#include "ops/scan.hpp"

#include "codegen/codegen.hpp"
#include "expr/reindex.hpp"
#include "ops/jobs.h"
#include "ops/map.hpp"
#include "ops/reduce.hpp"

namespace gpucompute::detail {
namespace {

enum class Stores { totals, lists };

/// The total of all before each part of a row, but the first.
Tensor carries_of(Encoder& encoder, Reduction reduction, const Expr& rows,
                  std::int64_t part_length) {
  const auto whole_parts = (rows.shape()[-1] - 1) / part_length;
  const Expr parts =
      sliced(rows, -1, 0, whole_parts * part_length).sliding_window(-1, part_length, part_length);
  Tensor totals = reduce(encoder, reduction, parts, {.axes = {-1}});
  if (whole_parts == 1) return totals;
  Tensor carries = encoder.empty(totals.shape(), totals.dtype());
  scan(encoder, reduction, totals, rank_of(totals.shape()) - 1, carries);
  return carries;
}

ScanJob job_for(const Loops& loops, const Device& device, int stripes, bool shares, bool may_cut) {
  const auto lines = loops.count(0, loops.rank() - 1);
  const auto chunks = loops.count(loops.rank() - 1);
  const auto depth =
      shares ? std::min<std::int64_t>(power_of_two_above(divide_up(chunks, stripes)), loops.group())
             : 1;
  // Parts cost a second reading of the terms, which pays only while the device has room.
  const std::int64_t room = device.info().compute_units * (device.is_cpu() ? loops.group() : 1024);
  const auto part_chunks = device.is_cpu() ? 1024 : std::max<std::int64_t>(2 * stripes * depth, 64);
  const bool cuts = may_cut && lines * depth < room && chunks > part_chunks;
  return {lines, cuts ? divide_up(chunks, part_chunks) : 1, cuts ? part_chunks : chunks,
          std::countr_zero(static_cast<std::uint64_t>(depth)), 0};
}

void scan_rows(Encoder& encoder, Reduction reduction, const Expr& terms, Stores stores,
               const Tensor& out) {
  auto& device = encoder.device();
  const std::string_view name = stores == Stores::lists ? "nonzero"
                                : adds(reduction)       ? "cumsum"
                                                        : "cumprod";
  const Expr rows = for_one_kernel(encoder, terms, name);
  const Dims shape = rows.shape();
  const int rank = rank_of(shape);
  Formula formula(node_of(rows), shape);
  if (stores == Stores::totals) formula.operands[0] = operand_of(out, shape);
  Loops loops(formula, device);
  loops.add(shape, axis_range(0, rank - 1));
  loops.add(shape, {rank - 1});
  loops.set_lanes(loops.rank() - 1, device.is_cpu() ? 16 : 256, Lanes::neighbours);
  const int stripes = device.is_cpu() ? 1 : 4;
  loops.fit_local_memory(2 * stripes * item_bytes(rows.dtype()));

  // Where many lines lie side by side, a work-item for each reads whole cache lines.
  const bool shares = !device.is_cpu() && out.strides()[-1] < 32;
  const auto kernel = find_elementwise("scan", name,
                                       {{"COMBINE", adds(reduction) ? "add" : "multiply"},
                                        {"STRIPES", std::to_string(stripes)},
                                        {"SHARES", shares ? "1" : "0"},
                                        {"LISTS", stores == Stores::lists ? "1" : "0"}},
                                       formula, loops, device);
  ScanJob job = job_for(loops, device, stripes, shares, shape.size() < Dims::capacity);
  job.capacity = out.shape()[-1];
  const Tensor carries = job.parts > 1
                             ? carries_of(encoder, reduction, rows, job.part_chunks * loops.lanes())
                             : Tensor();
  loops.launch(encoder, kernel,
               divide_up((job.lines * job.parts) << job.depth_shift, loops.group()),
               {&out, carries ? &carries : nullptr}, raw(job));
}

}  // namespace

void scan(Encoder& encoder, Reduction reduction, const Expr& terms, int axis, const Tensor& out) {
  const Dims order = concatenate(without(axis_range(0, rank_of(out.shape())), axis), {axis});
  scan_rows(encoder, reduction, terms.transpose(order), Stores::totals, out.transpose(order));
}

Tensor list_indices(Encoder& encoder, const Expr& mask, std::int64_t capacity) {
  Tensor lists = encoder.empty(with(mask.shape(), -1, capacity), DType::i64);
  if (lists.size() != 0)
    scan_rows(encoder, Reduction::sum, cast(mask, DType::i64), Stores::lists, lists);
  return lists;
}

}  // namespace gpucompute::detail
