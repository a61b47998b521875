// Where a wide tile keeps its blocks and its sums.
//   ELEMENT_BYTES                     1 for i8, 2 for f16 and 8 for f64
//   A_RUNS_IN_DEPTH, B_RUNS_IN_DEPTH  whether a line's elements are the nearest; 0 only in f16
//
// A block in local memory is an array of rows of 8 chunks. If the operand runs in depth, a row is
// a line. If not, a row is one depth of 64 lines, and the next 64 lines lie 64 rows further on.
//
// A warp holds cells of 16 x 8 sums, column by column. Lane 4 g + t has rows g + 8 h and columns
// 2 t + c of cell j, as sums[4 j + 2 h + c].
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

// wgmma wants one row of cells. In f64, two take fewer loads.
#define CELLS_DOWN (ELEMENT_BYTES == 8 ? 2 : 1)
#define OWN_WARP ((uint)get_local_id(0) / WARP)
#define WARP_ROW (OWN_WARP / CELLS_DOWN * CELLS_DOWN * 16)
#define WARP_COLUMN (OWN_WARP % CELLS_DOWN * (TILE_COLUMNS / CELLS_DOWN))
// How far a work-item's sum lies from its first.
#define LATER_ROW(i) ((i) / 4 % CELLS_DOWN * 16 + (i) / 2 % 2 * 8)
#define LATER_COLUMN(i) ((i) / 4 / CELLS_DOWN * 8 + (i) % 2)
#define ROW_OF(i) (WARP_ROW + (uint)get_local_id(0) % WARP / 4 + LATER_ROW(i))
#define COLUMN_OF(i) (WARP_COLUMN + (uint)get_local_id(0) % 4 * 2 + LATER_COLUMN(i))

// A card keeps the sums in registers, which only constants can index.
#if GENERATION == 0
#define EACH_SUM(i, step) for (uint i = 0; i < SUMS; i += step)
#else
#define EACH_SUM(i, step) UNROLLED(uint i = 0; i < SUMS; i += step)
#endif

// This is wgmma's 128-byte swizzle. One chunk of 8 rows then lies in all banks, as one row does.
INLINE uint place_of(uint row, uint chunk) { return row * 8 + (chunk ^ row % 8); }
