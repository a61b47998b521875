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

// Where a lane finds the warp's lines in a pair of blocks: at line g and depth t, which is the
// first value that it gives the tensor cores.
typedef struct {
  Local a, b;
} WarpLines;

INLINE WarpLines lines_at(local Value* a, local Value* b) {
  return (WarpLines){LOCAL(a + place_in(A_BLOCK, LANE_G, LANE_T)),
                     LOCAL(b + place_in(B_BLOCK, LANE_G, LANE_T))};
}

// So many lines and depths from that.
INLINE Value value_in(const WarpLines lines, bool is_a, int line, int k) {
  return VALUES_AT(is_a ? lines.a : lines.b)[place_in(is_a ? A_BLOCK : B_BLOCK, line, k)];
}

INLINE WarpLines deeper(const WarpLines lines, int k) {
  return (WarpLines){lines.a + BYTES(place_in(A_BLOCK, 0, k)),
                     lines.b + BYTES(place_in(B_BLOCK, 0, k))};
}

INLINE void multiply_at_depth(Sums sums, WarpLines lines, bool conjugates_b, int k) {
  // From line g and depth t to this lane's first row and first column.
  lines.a -= BYTES(place_in(A_BLOCK, 0, LANE_T));
  lines.b += BYTES(place_in(B_BLOCK, 2 * LANE_T - LANE_G, -LANE_T));
  EACH_SUM {
    const Value x = value_in(lines, true, 16 * down + i / 2 * 8, k);
    const Value y = conjugate_if(conjugates_b, value_in(lines, false, 8 * across + i % 2, k));
    UNROLLED(int part = 0; part < PARTS; ++part) {
      Real* sum = &sums[down][across][part][i];
      *sum += PART(x, 0) * PART(y, part);
      if (PARTS == 2) *sum += (part == 0 ? -PART(x, 1) : PART(x, 1)) * PART(y, 1 - part);
    }
  }
}
