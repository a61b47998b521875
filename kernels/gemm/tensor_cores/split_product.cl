// A matrix product with the accuracy of f32 on f16 tensor cores, after Ootomo and Yokota (2022).
// Each value is packed as high + low / 2^11, and `product` adds high * high + (high * low + low *
// high) / 2^11. A complex product is a real one of twice the height and depth.
#include "gemm/swath.cl"
#include "gemm/tensor_cores/feed.cl"
#include "gemm/tensor_cores/packing.cl"
#include "gemm/tensor_cores/split_results.cl"

#define EACH_SUM UNROLLED(int i = 0; i < 64; ++i)
#define EACH_STEP UNROLLED(int step = 0; step < STEPS; ++step)

// Tensor cores add by truncating. The small corrections can bear that over the whole depth, but
// the leading products are moved to `sums` after each block, while the corrections still run.
// A result in f16 can bear it too, so there all products go the way of the corrections.
INLINE void multiply_tile(float sums[64], Feed* feed, int blocks) {
  float leading[64], corrections[64];
  EACH_SUM sums[i] = leading[i] = corrections[i] = 0;
  uint current = await_block(feed);
  for (int block = 0; block < blocks; ++block) {
    local const Stage* stage = feed->stages->blocks + current;
    const Columns columns = COLUMNS_AT(stage->b);
    Rows high[STEPS];
    load_rows(high, stage->a);
#if SPLITS
    Rows low[STEPS];
    load_rows(low, stage->a + PLANE(ROWS));
    BEGIN_PRODUCTS();
    EACH_STEP multiply(leading, high[step], columns + 2 * step * COLUMNS, step > 0);
    COMMIT_PRODUCTS();
    EACH_STEP {
      multiply(corrections, low[step], columns + 2 * step * COLUMNS, true);
      multiply(corrections, high[step], columns + 2 * step * COLUMNS + PLANE(COLUMNS), true);
    }
    COMMIT_PRODUCTS();
    AWAIT_PRODUCTS(1, ALL(leading));
    EACH_SUM sums[i] += leading[i];
    SETTLE(ALL(sums));
#else
    BEGIN_PRODUCTS();
    EACH_STEP multiply(corrections, high[step], columns + 2 * step * COLUMNS, true);
    COMMIT_PRODUCTS();
#endif
    const uint next = await_block(feed);
    AWAIT_PRODUCTS(0, ALL(corrections));
    leave_stage(feed, current);
    current = next;
  }
  EACH_SUM sums[i] = SPLITS ? sums[i] + corrections[i] / LOW_SCALE : corrections[i];
}

INLINE long first_block_of(const Factor factor, int tile_lines, long batch, long tile) {
  return ((factor.batches > 1 ? batch : 0) * (factor.padded_lines / tile_lines) + tile) *
         blocks_of(factor);
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void product(global const uint4* packed,
                                                                       global int* statistics,
                                                                       global Stored* c,
                                                                       global Sum* partial,
                                                                       const ProductJob job) {
  local Stages stages __attribute__((aligned(128)));
  const uint down = job.a.padded_lines / ROWS, across = job.b.padded_lines / COLUMNS;
  const uint group = get_group_id(0), layer = group / (down * across);
  const uint batch = layer % (uint)job.batches, slice = layer / (uint)job.batches;
  const uint2 tile = tile_in_swaths(group % (down * across), down, across);

  const bool is_accurate = !SPLITS || keeps_accuracy(statistics, job.a.depth);
  if (get_global_id(0) == 0) statistics[IS_DONE] = is_accurate;
  const long first = slice * job.blocks_per_slice;
  const int blocks = is_accurate ? min(job.blocks_per_slice, blocks_of(job.a) - first) : 0;
  Feed feed = {
      &stages,
      packed + job.a.packed + (first_block_of(job.a, ROWS, batch, tile.x) + first) * BLOCK(ROWS),
      packed + job.b.packed +
          (first_block_of(job.b, COLUMNS, batch, tile.y) + first) * BLOCK(COLUMNS),
      blocks, blocks};
  open_feed(&feed);
  START_FEEDERS(&feed);
  float sums[64];
  multiply_tile(sums, &feed, blocks);

  const long row = (long)tile.x * ROWS + WARP_ROW + LANE / 4;
  const long column = (long)tile.y * COLUMNS + LANE % 4 * 2;
  if (!is_accurate || column >= job.b.lines) return;
  if (job.slices == 1) {
    store_results(c, statistics, job, batch, row, column, sums);
  } else {
    store_shares(partial, job, layer, row, column, sums);
  }
}
