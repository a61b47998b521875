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
INLINE void multiply_tile(float sums[64], Feed* feed, const Blocks blocks) {
  float leading[64], corrections[64];
  EACH_SUM sums[i] = leading[i] = corrections[i] = 0;
  begin_tile(feed, blocks);
  uint current = await_block(feed);
  for (int block = 0; block < blocks.count; ++block) {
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

// A layer is one slice of the depth of one matrix.
typedef struct {
  uint layer, batch, slice;
  uint2 place;  // Its row and its column among the tiles.
} Tile;

INLINE uint2 tiles_in_layer(const ProductJob job) {
  return (uint2)(job.a.padded_lines / ROWS, job.b.padded_lines / COLUMNS);
}

INLINE Tile nth_tile(const ProductJob job, uint number) {
  const uint2 tiles = tiles_in_layer(job);
  const uint layer = number / (tiles.x * tiles.y);
  return (Tile){layer, layer % (uint)job.batches, layer / (uint)job.batches,
                tile_in_swaths(number % (tiles.x * tiles.y), tiles.x, tiles.y)};
}

INLINE long first_block_of(const Factor factor, int tile_lines, long batch, long tile) {
  return ((factor.batches > 1 ? batch : 0) * (factor.padded_lines / tile_lines) + tile) *
         blocks_of(factor);
}

INLINE Blocks blocks_for(global const uint4* packed, const ProductJob job, const Tile tile) {
  const long first = tile.slice * job.blocks_per_slice;
  const long in_a = first_block_of(job.a, ROWS, tile.batch, tile.place.x) + first;
  const long in_b = first_block_of(job.b, COLUMNS, tile.batch, tile.place.y) + first;
  return (Blocks){packed + job.a.packed + in_a * BLOCK(ROWS),
                  packed + job.b.packed + in_b * BLOCK(COLUMNS),
                  min(job.blocks_per_slice, blocks_of(job.a) - first)};
}

#define EACH_TILE(number, count)                                            \
  _Pragma("unroll 1") for (uint number = get_group_id(0); number < (count); \
                           number += get_num_groups(0))

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void product(global const uint4* packed,
                                                                       global int* statistics,
                                                                       global Stored* c,
                                                                       global Sum* partial,
                                                                       const ProductJob job) {
  local Stages stages __attribute__((aligned(128)));
  const bool is_accurate = !SPLITS || keeps_accuracy(statistics, job.a.depth);
  if (get_global_id(0) == 0) statistics[IS_DONE] = is_accurate;
  const uint2 in_layer = tiles_in_layer(job);
  const uint tiles = is_accurate ? job.slices * job.batches * in_layer.x * in_layer.y : 0;
  Feed feed = open_feed(&stages);
  PART_FROM_FEEDERS(EACH_TILE(number, tiles)
                        feed_tile(&feed, blocks_for(packed, job, nth_tile(job, number))));
  EACH_TILE(number, tiles) {
    const Tile tile = nth_tile(job, number);
    float sums[64];
    multiply_tile(sums, &feed, blocks_for(packed, job, tile));
    const long row = (long)tile.place.x * ROWS + WARP_ROW + LANE / 4;
    const long column = (long)tile.place.y * COLUMNS + LANE % 4 * 2;
    if (column >= job.b.lines) continue;
    if (job.slices == 1) {
      store_results(c, statistics, job, tile.batch, row, column, sums);
    } else {
      store_shares(partial, job, tile.layer, row, column, sums);
    }
  }
}
