#include "fusion/stencil_job.hpp"

#include "expr/reindex.hpp"
#include "expr/rewriter.hpp"
#include "fusion/hoist.hpp"
#include "ops/map.hpp"

namespace gpucompute::detail {
namespace {

/// Crops the operands to what the sink's box depends on.
void crop(Stencil& stencil, const Sink& sink) {
  for (int axis = 0; axis < rank_of(sink.start); ++axis) {
    const auto start = sink.start[axis], stop = start + sink.shape()[axis];
    if (has(stencil.axes, axis)) {
      stencil.values = sliced(stencil.values, axis, start, stop + stencil.taps.shape()[axis] - 1);
      continue;
    }
    for (Expr* operand : {&stencil.values, &stencil.taps}) {
      if (operand->shape()[axis] > 1) *operand = sliced(*operand, axis, start, stop);
    }
  }
}

bool try_one_kernel(Encoder& encoder, const Stencil& stencil, const Sink& sink) {
  return !sink.reducing && !may_read(stencil.values, sink.out) &&
         !may_read(stencil.taps, sink.out) && !sink.might_overwrite(sink.sequel.formula) &&
         try_stencil(encoder, stencil, sink.sequel.formula, sink.sequel.carried, sink.out);
}

}  // namespace

void run_stencil(Encoder& encoder, Stencil stencil, Sink sink) {
  crop(stencil, sink);
  stencil.values = hoist_repeated_work(encoder, stencil.values);
  sink.sequel.formula = hoist_repeated_work(encoder, sink.sequel.formula);
  if (!fits_a_kernel(stencil, sink.shape())) {
    for (Expr* operand : {&stencil.values, &stencil.taps})
      *operand = in_tensor(encoder, *operand, "convolve");
  }
  if (try_one_kernel(encoder, stencil, sink)) return;
  const Sink sums = copy_into(encoder.empty(sink.shape(), stencil.values.dtype(), "convolve"));
  if (!try_one_kernel(encoder, stencil, sums))
    fail<Unsupported>("convolve: no kernel takes a filter of shape {}", stencil.taps.shape());
  sink.drain(encoder, sums.out);
}

}  // namespace gpucompute::detail
