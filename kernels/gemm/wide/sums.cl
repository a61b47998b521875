// Where a wide tile keeps its blocks and its sums.
//   ELEMENT_BYTES                     1 for i8, 2 for f16 and 8 for f64
//   A_RUNS_IN_DEPTH, B_RUNS_IN_DEPTH  whether a line's elements are the nearest; 0 only in f16
//
// A block in local memory is an array of rows of 8 chunks. If the operand runs in depth, a row is
// a line. If not, a row is one depth of 64 lines, and the next 64 lines lie 64 rows further on.
//
// Work-item t has rows 16 (t / 32) + t % 32 / 4 + 8 h and columns 8 j + 2 (t % 4) + c of the tile,
// as sums[4 j + 2 h + c].
#pragma once
#include "gemm/native/tiles.cl"
#include "gemm/pipeline.cl"
#include "gemm/wide/sizes.h"
#ifndef ELEMENT_BYTES
#define ELEMENT_BYTES 1
#endif
#ifndef A_RUNS_IN_DEPTH
#define A_RUNS_IN_DEPTH 1
#define B_RUNS_IN_DEPTH 1
#endif

#define TILE_COLUMNS (ELEMENT_BYTES == 8 ? WIDE_DOUBLE_COLUMNS : WIDE_COLUMNS)
#define SUMS (WIDE_ROWS * TILE_COLUMNS / WIDE_GROUP)
#define ROW_OF(i) \
  ((uint)get_local_id(0) / 32 * 16 + (uint)get_local_id(0) % 32 / 4 + (i) / 2 % 2 * 8)
#define COLUMN_OF(i) ((i) / 4 * 8 + (uint)get_local_id(0) % 4 * 2 + (i) % 2)

// A card keeps the sums in registers, which only constants can index.
#if GENERATION == 0
#define EACH_SUM(i, step) for (uint i = 0; i < SUMS; i += step)
#else
#define EACH_SUM(i, step) UNROLLED(uint i = 0; i < SUMS; i += step)
#endif

// This is wgmma's 128-byte swizzle. One chunk of 8 rows then lies in all banks, as one row does.
INLINE uint place_of(uint row, uint chunk) { return row * 8 + (chunk ^ row % 8); }
