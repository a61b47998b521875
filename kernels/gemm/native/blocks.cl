// On a GPU, a block of each operand passes through local memory, and each warp sums a part of the
// tile from there.
//   TILE_ROWS, TILE_COLUMNS, WARP_ROWS, WARP_COLUMNS  multiples of 16
//   BLOCK_DEPTH                                       a multiple of STEP
//   A_RUNS_IN_DEPTH, B_RUNS_IN_DEPTH                  whether a line's elements are the nearest
#pragma once
#include "gemm/native/operand.cl"
#ifndef TILE_ROWS
#define TILE_ROWS 64
#define TILE_COLUMNS 64
#define WARP_ROWS 32
#define WARP_COLUMNS 32
#define BLOCK_DEPTH 16
#define A_RUNS_IN_DEPTH 1
#define B_RUNS_IN_DEPTH 0
#endif

#define GROUP (WARP * (TILE_ROWS / WARP_ROWS) * (TILE_COLUMNS / WARP_COLUMNS))

// A block keeps the order that its operand has in memory.
typedef struct {
  int lines;
  bool runs_in_depth;
} BlockShape;
#define A_BLOCK ((BlockShape){TILE_ROWS, A_RUNS_IN_DEPTH})
#define B_BLOCK ((BlockShape){TILE_COLUMNS, B_RUNS_IN_DEPTH})

// With this padding, 8 lines by 4 depths fall in different banks.
#define RUN(lines, runs_in_depth) \
  ((runs_in_depth) ? BLOCK_DEPTH + 4 : (lines) + 32 / (int)sizeof(Value))
#define BLOCK_SIZE(lines, runs_in_depth) \
  (RUN(lines, runs_in_depth) * ((runs_in_depth) ? (lines) : BLOCK_DEPTH))
#define BLOCKS_SIZE \
  (BLOCK_SIZE(TILE_ROWS, A_RUNS_IN_DEPTH) + BLOCK_SIZE(TILE_COLUMNS, B_RUNS_IN_DEPTH))

INLINE int place_in(const BlockShape shape, int line, int k) {
  const int run = RUN(shape.lines, shape.runs_in_depth);
  return shape.runs_in_depth ? line * run + k : k * run + line;
}

// The line and the depth of the nth element that this work-item moves.
INLINE int2 moved(const BlockShape shape, int nth) {
  const uint item = get_local_id(0), run = shape.runs_in_depth ? BLOCK_DEPTH : shape.lines;
  const int2 place = (int2)(item / run + nth * (GROUP / run), item % run);
  return shape.runs_in_depth ? place : place.yx;
}

#define MOVES(lines) ((lines)*BLOCK_DEPTH / GROUP)
// Its bound is a constant before any inlining, or the values would not stay in registers.
#define EACH_MOVE(shape)                                              \
  UNROLLED(int nth = 0; nth < MOVES(TILE_ROWS + TILE_COLUMNS); ++nth) \
  if (nth < MOVES((shape).lines))

// What lies outside the operand is zero.
INLINE void fetch_block(Value values[], const BlockShape shape, Operand from,
                        const NativeFactor factor, int lines, int depth) {
  const int2 first = moved(shape, 0), step = moved(shape, 1) - first;
  from = moved_by(from, first.x * factor.line_stride + first.y * factor.depth_stride);
  EACH_MOVE(shape) {
    const int2 place = moved(shape, nth);
    values[nth] = place.x < lines && place.y < depth ? value_at(from, 0) : 0;
    from = moved_by(from, step.x * factor.line_stride + step.y * factor.depth_stride);
  }
}

INLINE void publish_block(local Value* block, const BlockShape shape, const Value values[],
                          bool conjugates) {
  EACH_MOVE(shape) {
    const int2 place = moved(shape, nth);
    block[place_in(shape, place.x, place.y)] = conjugate_if(conjugates, values[nth]);
  }
}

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

// `a` and `b` point to the warp's first lines.
INLINE void multiply_at_depth(Sums sums, local const Value* a, local const Value* b, int k) {
  EACH_SUM {
    const Value x = a[place_in(A_BLOCK, ROW_OF(down, i), k)];
    const Value y = b[place_in(B_BLOCK, COLUMN_OF(across, i), k)];
    UNROLLED(int part = 0; part < PARTS; ++part) {
      Real* sum = &sums[down][across][part][i];
      *sum += PART(x, 0) * PART(y, part);
      if (PARTS == 2) *sum += (part == 0 ? -PART(x, 1) : PART(x, 1)) * PART(y, 1 - part);
    }
  }
}
