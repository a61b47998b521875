// Each warp sums a part of the tile, from the blocks in local memory.
#pragma once
#include "gemm/native/blocks.cl"

// A warp's sums are cells of 16 x 8, held as the tensor cores hold them. Lane 4 g + t has, of
// each cell, rows g and g + 8 and columns 2 t and 2 t + 1.
#define CELLS_DOWN (WARP_ROWS / 16)
#define CELLS_ACROSS (WARP_COLUMNS / 8)
#define LANE_G ((int)(get_local_id(0) % WARP / 4))
#define LANE_T ((int)(get_local_id(0) % 4))
#define ROW_OF(down, i) (16 * (down) + LANE_G + (i) / 2 * 8)
#define COLUMN_OF(across, i) (8 * (across) + 2 * LANE_T + (i) % 2)
#define EACH_SUM                                            \
  UNROLLED(int down = 0; down < CELLS_DOWN; ++down)         \
  UNROLLED(int across = 0; across < CELLS_ACROSS; ++across) \
  UNROLLED(int i = 0; i < 4; ++i)

typedef Real Sums[CELLS_DOWN][CELLS_ACROSS][PARTS][4];

INLINE void clear(Sums sums) {
  EACH_SUM UNROLLED(int part = 0; part < PARTS; ++part) sums[down][across][part][i] = 0;
}

// The warp's first lines in a pair of blocks.
typedef struct {
  local const Value *a, *b;
  bool conjugates_b;
} WarpLines;

INLINE void multiply_at_depth(Sums sums, const WarpLines lines, int k) {
  EACH_SUM {
    const Value x = lines.a[place_in(A_BLOCK, ROW_OF(down, i), k)];
    const Value y =
        conjugate_if(lines.conjugates_b, lines.b[place_in(B_BLOCK, COLUMN_OF(across, i), k)]);
    UNROLLED(int part = 0; part < PARTS; ++part) {
      Real* sum = &sums[down][across][part][i];
      *sum += PART(x, 0) * PART(y, part);
      if (PARTS == 2) *sum += (part == 0 ? -PART(x, 1) : PART(x, 1)) * PART(y, 1 - part);
    }
  }
}
