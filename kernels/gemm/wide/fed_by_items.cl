// A wide tile whose work-items all copy a share of the next blocks.
#pragma once
#include "gemm/wide/wide_operand.cl"

#define GROUP WIDE_GROUP

typedef struct {
  uint4 blocks[STAGES][STAGE];
} Stages;

typedef struct {
  local Stages* stages;
  WideOperand a, b;
} Pipeline;

INLINE Pipeline open_pipeline(local Stages* stages, global uchar* maps, const WideOperand a,
                              const WideOperand b) {
  return (Pipeline){stages, a, b};
}

// The chunk is filled up with zeros.
INLINE void fetch_chunk(local uint4* to, global const uchar* from, int bytes) {
#if GENERATION == 0
  uchar chunk[CHUNK_BYTES] = {0};
  for (int i = 0; i < bytes; ++i) chunk[i] = from[i];
  *to = as_uint4(vload16(0, chunk));
#else
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(ADDRESS(to)), "l"(from),
               "r"(bytes)
               : "memory");
#endif
}

INLINE void fetch_block(local uint4* to, const WideOperand from, const Corner corner,
                        bool runs_in_depth, int lines, bool is_whole) {
  const int item = get_local_id(0), first = item / 8, chunk = item % 8;
  const int top = runs_in_depth ? corner.line : corner.depth;
  const int left = runs_in_depth ? corner.depth : corner.line;
  const int height = (runs_in_depth ? from.lines : from.depth) - top;
  const int width = min((runs_in_depth ? from.depth : from.lines) - left, (int)TILE_COLUMNS);
  global const uchar* start = from.start + corner.layer * from.layer_bytes +
                              (top + first) * from.row_bytes + (long)left * ELEMENT_BYTES +
                              chunk * CHUNK_BYTES;
  UNROLLED(int row = 0; row < TILE_COLUMNS; row += GROUP / 8) {
    if (row >= lines) continue;
    // In memory, that is `down` rows further, and `along` elements along the row.
    const int down = runs_in_depth ? row : row % 64, along = row - down;
    const int bytes =
        clamp((width - along) * ELEMENT_BYTES - chunk * CHUNK_BYTES, 0, (int)CHUNK_BYTES);
    fetch_chunk(to + place_of(first, chunk) + row * 8,
                start + down * from.row_bytes + along * ELEMENT_BYTES,
                is_whole                ? CHUNK_BYTES
                : first + down < height ? bytes
                                        : 0);
  }
}

INLINE void fetch_blocks(const Pipeline* pipeline, const Tile tile, int2 layers, int block) {
  local uint4* stage = pipeline->stages->blocks[block % STAGES];
  const Corner a = corner_of(tile, layers.x, tile.row, block);
  const Corner b = corner_of(tile, layers.y, tile.column, block);
  if (block < tile.steps / BLOCK_DEPTH && tile.row + WIDE_ROWS <= pipeline->a.lines &&
      tile.column + TILE_COLUMNS <= pipeline->b.lines) {
    fetch_block(stage, pipeline->a, a, A_RUNS_IN_DEPTH, WIDE_ROWS, true);
    fetch_block(stage + B_BLOCK, pipeline->b, b, B_RUNS_IN_DEPTH, TILE_COLUMNS, true);
  } else if (block < blocks_in(tile.steps)) {
    fetch_block(stage, pipeline->a, a, A_RUNS_IN_DEPTH, WIDE_ROWS, false);
    fetch_block(stage + B_BLOCK, pipeline->b, b, B_RUNS_IN_DEPTH, TILE_COLUMNS, false);
  }
  COMMIT_FETCHES();
}

#define PART_FROM_FEEDERS(feeding)
INLINE void feed_tile(Pipeline* pipeline, const Tile tile, int2 layers) {}

INLINE bool multiply_tile(Sum sums[SUMS], Pipeline* pipeline, const Tile tile, int2 layers) {
  EACH_SUM(i, 1) sums[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);  // The last tile has left the stages.
  for (int block = 0; block < STAGES - 1; ++block) fetch_blocks(pipeline, tile, layers, block);
  for (int block = 0; block < blocks_in(tile.steps); ++block) {
    AWAIT_FETCHES(STAGES - 2);
    barrier(CLK_LOCAL_MEM_FENCE);
    fetch_blocks(pipeline, tile, layers, block + STAGES - 1);
    multiply_blocks(sums, pipeline->stages->blocks[block % STAGES]);
  }
  return tile.is_needed;
}
