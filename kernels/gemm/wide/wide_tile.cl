// Products of 128 x 256 results, or half as many in f64, with the next blocks of both operands on
// their way.
//
// A work-group calls `open_pipeline` once, and then `PART_FROM_FEEDERS` with code that calls
// `feed_tile` for each of its tiles and their layers of A and B. Then it calls `multiply_tile` for
// the same, which tells a work-item whether it has sums to store.
#pragma once
#include "gemm/pipeline.cl"
#if GENERATION == 90
#include "gemm/wide/fed_by_maps.cl"
#else
#include "gemm/wide/fed_by_items.cl"
#endif

#define WIDE_KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
// wgmma swizzles by the address, so its first row must be the first of eight.
#define DECLARE_STAGES local Stages stages __attribute__((aligned(GENERATION == 90 ? 1024 : 128)))

#define EACH_TILE(number, job, slices)                                                   \
  KEEP_LOOP for (long number = get_group_id(0); number < tiles_in_slice(job) * (slices); \
                 number += get_num_groups(0))

INLINE long tiles_in_slice(const NativeJob job) { return job.batches * job.tiles; }

// A matrix that the whole batch shares is one layer.
INLINE int matrix_of(const NativeFactor factor, long batch) {
  return factor.batch_stride != 0 ? batch : 0;
}
INLINE int2 layers_of(const NativeJob job, const Tile tile) {
  return (int2)(matrix_of(job.a, tile.batch), matrix_of(job.b, tile.batch));
}
INLINE int matrices_in(const NativeJob job, const NativeFactor factor) {
  return matrix_of(factor, job.batches - 1) + 1;
}

INLINE int lines_from(const NativeFactor factor, long line) {
  return min(factor.lines - line, factor.tile_lines);
}
