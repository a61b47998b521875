// A wide tile on Hopper. A feeder has the copy engine fill each stage as soon as the others
// have left it, and so is well into the next tile while they store their results.
#pragma once
#include "gemm/wide/tensor_maps.cl"

#define GROUP (WIDE_GROUP + FEEDERS)

typedef struct {
  uint4 blocks[STAGES][STAGE];
  TensorMap drafts[2];
  ulong filled[STAGES], left[STAGES];  // Barriers, with a phase for each round of the stages.
} Stages;

typedef struct {
  local Stages* stages;
  global const TensorMap* maps;
  Turn turn;  // Of the next blocks.
} Pipeline;

INLINE Pipeline open_pipeline(local Stages* stages, global uchar* all_maps, const WideOperand a,
                              const WideOperand b) {
  global TensorMap* maps = (global TensorMap*)all_maps + 2 * get_group_id(0);
  open_stages(stages->filled, stages->left, STAGES, WIDE_GROUP);
  if (get_local_id(0) / WARP == WIDE_GROUP / WARP) {
    write_map(maps, stages->drafts, a, A_RUNS_IN_DEPTH, WIDE_ROWS);
    write_map(maps + 1, stages->drafts + 1, b, B_RUNS_IN_DEPTH, TILE_COLUMNS);
    acquire_map(maps);
    acquire_map(maps + 1);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return (Pipeline){stages, maps, {0, 0}};
}

INLINE void fetch_block(local uint4* to, global const TensorMap* map, const Corner corner,
                        bool runs_in_depth, int lines, local ulong* filled) {
  if (runs_in_depth) return fetch_box(to, map, corner.depth, corner.line, corner.layer, filled);
  for (int line = 0; line < lines; line += BLOCK_DEPTH)
    fetch_box(to + line * 8, map, corner.line + line, corner.depth, corner.layer, filled);
}

#if IS_HALF  // Its stores need the registers more.
#define PART_FROM_FEEDERS(feeding) SEND_OFF_FEEDERS(WIDE_GROUP, 232, 40, feeding)
#else
#define PART_FROM_FEEDERS(feeding) SEND_OFF_FEEDERS(WIDE_GROUP, 224, 56, feeding)
#endif

INLINE void feed_tile(Pipeline* pipeline, const Tile tile, int2 layers) {
  if (get_local_id(0) != WIDE_GROUP) return;
  local Stages* stages = pipeline->stages;
  Turn* turn = &pipeline->turn;
  KEEP_LOOP for (int block = 0; block < blocks_in(tile.steps); ++block, advance(turn, STAGES)) {
    local uint4* stage = stages->blocks[turn->stage];
    local ulong* filled = stages->filled + turn->stage;
    await_phase(stages->left + turn->stage, turn->round - 1);
    announce(filled, STAGE * CHUNK_BYTES);
    fetch_block(stage, pipeline->maps, corner_of(tile, layers.x, tile.row, block), A_RUNS_IN_DEPTH,
                WIDE_ROWS, filled);
    fetch_block(stage + B_BLOCK, pipeline->maps + 1, corner_of(tile, layers.y, tile.column, block),
                B_RUNS_IN_DEPTH, TILE_COLUMNS, filled);
  }
}

INLINE void await_stage(const Pipeline* pipeline) {
  await_phase(pipeline->stages->filled + pipeline->turn.stage, pipeline->turn.round);
}

INLINE void leave(local ulong* left) {
  if (get_local_id(0) % WARP == 0) arrive(left);
}

#if ELEMENT_BYTES == 8

// All warps come to a block's end together, and the tensor cores then idle until the next is
// loaded. So the wait for it follows the last products at once, while they still run.
INLINE void multiply_stages(Sum sums[SUMS], Pipeline* pipeline, int blocks) {
  local Stages* stages = pipeline->stages;
  Turn* turn = &pipeline->turn;
  await_stage(pipeline);
  local const uint4* stage = stages->blocks[turn->stage];
  KEEP_LOOP for (; blocks > 0; --blocks) {
    local ulong* left = stages->left + turn->stage;
    advance(turn, STAGES);
    multiply_blocks(sums, stage);
    if (blocks > 1) await_stage(pipeline);
    leave(left);
    stage = stages->blocks[turn->stage];
  }
}

#else

// wgmma still reads one stage while it is given the next.
INLINE void multiply_stages(Sum sums[SUMS], Pipeline* pipeline, int blocks) {
  local Stages* stages = pipeline->stages;
  Turn* turn = &pipeline->turn;
  uint last_stage = 0;
  KEEP_LOOP for (int block = 0; block < blocks; ++block, advance(turn, STAGES)) {
    await_stage(pipeline);
    BEGIN_PRODUCTS();
    multiply_blocks(sums, stages->blocks[turn->stage]);
    COMMIT_PRODUCTS();
    AWAIT_PRODUCTS(1, );
    if (block > 0) leave(stages->left + last_stage);
    last_stage = turn->stage;
  }
  AWAIT_PRODUCTS(0, ALL_SUMS(sums));
  leave(stages->left + last_stage);
}

#endif

INLINE bool multiply_tile(Sum sums[SUMS], Pipeline* pipeline, const Tile tile, int2 layers) {
  if (!tile.is_needed) return false;
  EACH_SUM(i, 1) sums[i] = 0;
  multiply_stages(sums, pipeline, blocks_in(tile.steps));
  return true;
}
