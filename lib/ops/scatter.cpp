#include "ops/scatter.hpp"

#include "codegen/codegen.hpp"
#include "ops/jobs.h"
#include "ops/map.hpp"

namespace gpucompute::detail {
namespace {

constexpr std::int64_t most_local_bins = 4096;

void tally_locally(Encoder& encoder, const Tensor& counts, const Expr& numbers,
                   std::string_view operation) {
  auto& device = encoder.device();
  const Dims shape = numbers.shape();
  const Formula formula(node_of(numbers), shape);
  Loops loops(formula, device);
  loops.add(shape, axis_range(0, rank_of(shape)));
  loops.set_lanes(loops.rank() - 1, device.is_cpu() ? 1 : 256);
  const auto kernel = find_elementwise(
      "tally", operation, {{"CAPACITY", std::to_string(most_local_bins)}}, formula, loops, device);
  const auto chunks = loops.count(0, loops.rank());
  // Enough to pay for a work-group's own bins, and too few to overflow one.
  const auto group_chunks = std::clamp<std::int64_t>(
      divide_up(chunks, 16 * device.info().compute_units), most_local_bins, 1 << 26);
  const TallyJob job{chunks, round_up(group_chunks, loops.group()), counts.size()};
  loops.launch(encoder, kernel, divide_up(chunks, job.group_chunks), {&counts}, raw(job));
}

}  // namespace

bool has_atomic(const Device& device, Combine combine, DType dtype) {
  if (combine == Combine::assign || (is_complex(dtype) && combine != Combine::add)) return false;
  const auto bytes = size_of(real_of(dtype));
  if (bytes < 8) return bytes == 4;
  return device.limits().has_64_bit_atomics || (combine == Combine::add && is_integer(dtype));
}

void scatter_to(Encoder& encoder, const Tensor& out, const Expr& offsets, const Expr& values,
                Combine combine) {
  auto& device = encoder.device();
  const Expr placed = for_one_kernel(
      encoder, make_node(Operation::placed, out.dtype(), {offsets, values}), "scatter");
  const Dims shape = placed.shape();
  if (product(shape) == 0) return;
  const Formula formula(node_of(placed), shape);
  // An atomic operation costs a CPU as much as ten plain ones.
  const bool is_alone = device.is_cpu() && combine != Combine::assign;
  const FlatLoops loops(formula, device, shape, is_alone ? 1 : 256);
  constexpr std::array names{"ASSIGN", "ADD", "MIN", "MAX"};
  const bool is_wide = size_of(out.dtype()) == 8;
  const auto kernel = find_elementwise("scatter", "scatter",
                                       {{"COMBINE", names.at(static_cast<std::size_t>(combine))},
                                        {"ALONE", is_alone ? "1" : "0"},
                                        {"TYPE", std::string(opencl_name(out.dtype()))},
                                        {"WORD", is_wide ? "ulong" : "uint"},
                                        {"FAMILY", is_wide ? "atom" : "atomic"},
                                        {"HAS_PTX", device.capabilities().has_ptx ? "1" : "0"}},
                                       formula, loops, device);
  loops.launch(encoder, kernel, is_alone ? 1 : divide_up(product(shape), loops.group()), {&out},
               raw(ScatterJob{product(shape)}));
}

Tensor tally(Encoder& encoder, const Expr& numbers, std::int64_t bins, std::string_view operation) {
  Tensor counts = encoder.empty({bins}, DType::i64, operation);
  encoder.zero(counts);
  if (bins == 0 || product(numbers.shape()) == 0) return counts;
  const Expr bin = cast(numbers, DType::i64);
  if (bins <= most_local_bins) {
    tally_locally(encoder, counts, for_one_kernel(encoder, bin, operation), operation);
  } else {
    scatter_to(encoder, counts, where(bin < bins, bin, -1), cast(1, DType::i64), Combine::add);
  }
  return counts;
}

}  // namespace gpucompute::detail
