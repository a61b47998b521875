// A product in f16 or f64 whose operands go from where they lie straight to the tensor cores.
#include "gemm/wide/align_rows.cl"
#include "gemm/wide/direct_results.cl"

INLINE WideOperand operand_of(global const Stored* matrices, const NativeJob job,
                              const NativeFactor factor, bool runs_in_depth) {
  return (WideOperand){(global const uchar*)(matrices + factor.offset),
                       (runs_in_depth ? factor.line_stride : factor.depth_stride) * ELEMENT_BYTES,
                       factor.batch_stride * ELEMENT_BYTES,
                       factor.lines,
                       job.depth,
                       matrices_in(job, factor)};
}

INLINE void feed_tiles(Pipeline* pipeline, const NativeJob job, global const int* unless) {
  EACH_TILE(number, job, job.slices) {
    const Tile tile = nth_tile(job, number, unless);
    feed_tile(pipeline, tile, layers_of(job, tile));
  }
}

WIDE_KERNEL product(global const Stored* a, global const Stored* b, RESULT_PARAMETERS,
                    global uchar* maps) {
  DECLARE_STAGES;
  Pipeline pipeline = open_pipeline(&stages, maps, operand_of(a, job, job.a, A_RUNS_IN_DEPTH),
                                    operand_of(b, job, job.b, B_RUNS_IN_DEPTH));
  PART_FROM_FEEDERS(feed_tiles(&pipeline, job, unless));
  EACH_TILE(number, job, job.slices) {
    const Tile tile = nth_tile(job, number, unless);
    Sum sums[SUMS];
    if (!multiply_tile(sums, &pipeline, tile, layers_of(job, tile))) continue;
    if (job.slices > 1) {
      store_shares(partial, job, tile, sums);
    } else {
      EACH_SUM(i, 1) sums[i] *= alpha.x;
      store_results(c, job, tile, beta.x, sums);
    }
  }
}
