// What the two ways to feed a wide tile share.
//   STAGES  pairs of blocks that local memory holds, at least 2
#pragma once
#if ELEMENT_BYTES == 8
#include "gemm/wide/double_step.cl"
#else
#include "gemm/wide/step.cl"
#endif
#ifndef STAGES
#define STAGES 3
#endif

#define BLOCK_DEPTH (BLOCK_BYTES / ELEMENT_BYTES)
#define B_BLOCK (WIDE_ROWS * 8)  // Where it starts in its stage, in chunks.
#define STAGE (B_BLOCK + TILE_COLUMNS * 8)

// A or B, as layers of matrices. The start and both distances are multiples of CHUNK_BYTES.
typedef struct {
  global const uchar* start;
  long row_bytes, layer_bytes;
  int lines, depth, layers;
} WideOperand;

// The first element of a block.
typedef struct {
  int layer, line, depth;
} Corner;

INLINE int blocks_in(long depth) { return DIVIDE_UP(depth, BLOCK_DEPTH); }

INLINE Corner corner_of(const Tile tile, int layer, long line, int block) {
  return (Corner){layer, line, tile.depth + block * BLOCK_DEPTH};
}

INLINE void multiply_blocks(Sum sums[SUMS], local const uint4* stage) {
  UNROLLED(uint step = 0; step < STEPS; ++step) multiply_step(sums, stage, stage + B_BLOCK, step);
}
