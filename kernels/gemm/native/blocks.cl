// On a GPU, blocks of both operands pass through local memory. It holds two stages: one pair
// of blocks is multiplied while the next is on its way.
//   TILE_ROWS, WARP_ROWS              multiples of 16
//   TILE_COLUMNS, WARP_COLUMNS        multiples of 8
//   BLOCK_DEPTH                       a multiple of STEP
//   USES_TENSOR_CORES                 0 for plain arithmetic
//   A_RUNS_IN_DEPTH, B_RUNS_IN_DEPTH  whether a line's elements are the nearest
#pragma once
#include "gemm/native/operand.cl"
#include "gemm/pipeline.cl"
#ifndef TILE_ROWS
#define TILE_ROWS 64
#define TILE_COLUMNS 48
#define WARP_ROWS 32
#define WARP_COLUMNS 24
#define BLOCK_DEPTH 16
#define A_RUNS_IN_DEPTH 1
#define B_RUNS_IN_DEPTH 0
#endif
#ifndef USES_TENSOR_CORES
#define USES_TENSOR_CORES 1
#endif

#define GROUP (WARP * (TILE_ROWS / WARP_ROWS) * (TILE_COLUMNS / WARP_COLUMNS))
#define DIVIDE_UP(a, b) (((a) + (b)-1) / (b))
// The work-items that go side by side along a row of this many values.
#define ABREAST(width) ((width) <= 8 ? 8 : (width) <= 16 ? 16 : WARP)

// A block keeps the order that its operand has in memory, so its rows are lines or depths.
typedef struct {
  bool runs_in_depth;
  int height, width, pitch;
} BlockShape;

#define HEIGHT(lines, runs_in_depth) ((runs_in_depth) ? (lines) : BLOCK_DEPTH)
#define WIDTH(lines, runs_in_depth) ((runs_in_depth) ? BLOCK_DEPTH : (lines))
// With this padding, 8 lines by 4 depths fall in different banks.
#define PITCH(lines, runs_in_depth) \
  ((runs_in_depth) ? BLOCK_DEPTH + 4 : (lines) | (32 / (int)sizeof(Value)))
#define SHAPE(lines, order) \
  ((BlockShape){order, HEIGHT(lines, order), WIDTH(lines, order), PITCH(lines, order)})
#define A_BLOCK SHAPE(TILE_ROWS, A_RUNS_IN_DEPTH)
#define B_BLOCK SHAPE(TILE_COLUMNS, B_RUNS_IN_DEPTH)
#define A_SIZE (HEIGHT(TILE_ROWS, A_RUNS_IN_DEPTH) * PITCH(TILE_ROWS, A_RUNS_IN_DEPTH))
#define STAGE_SIZE \
  (A_SIZE + HEIGHT(TILE_COLUMNS, B_RUNS_IN_DEPTH) * PITCH(TILE_COLUMNS, B_RUNS_IN_DEPTH))

INLINE int place_in(const BlockShape shape, int line, int k) {
  return shape.runs_in_depth ? line * shape.pitch + k : k * shape.pitch + line;
}

// The row and the column of the first element that this work-item moves, and how far from there
// the nth lies.
INLINE int2 first_move(const BlockShape shape) {
  const uint item = get_local_id(0);
  return (int2)(item / ABREAST(shape.width), item % ABREAST(shape.width));
}
INLINE int2 later_move(const BlockShape shape, int nth) {
  const int abreast = ABREAST(shape.width), in_row = DIVIDE_UP(shape.width, abreast);
  return (int2)(nth / in_row * (GROUP / abreast), nth % in_row * abreast);
}
INLINE bool is_in_block(const BlockShape shape, int nth) {
  const int2 later = later_move(shape, nth), place = first_move(shape) + later;
  const int abreast = ABREAST(shape.width);
  return (later.x + GROUP / abreast <= shape.height || place.x < shape.height) &&
         (later.y + abreast <= shape.width || place.y < shape.width);
}
INLINE local Value* target_of_move(local Value* block, const BlockShape shape, int nth) {
  const int2 place = first_move(shape) + later_move(shape, nth);
  return block + place.x * shape.pitch + place.y;
}

#define MOVES(height, width) \
  (DIVIDE_UP(height, GROUP / ABREAST(width)) * DIVIDE_UP(width, ABREAST(width)))
#define A_MOVES MOVES(HEIGHT(TILE_ROWS, A_RUNS_IN_DEPTH), WIDTH(TILE_ROWS, A_RUNS_IN_DEPTH))
#define B_MOVES MOVES(HEIGHT(TILE_COLUMNS, B_RUNS_IN_DEPTH), WIDTH(TILE_COLUMNS, B_RUNS_IN_DEPTH))
// Its bound is a constant before any inlining, or the values would not stay in registers.
#define EACH_MOVE(shape)                                                      \
  UNROLLED(int nth = 0; nth < (A_MOVES > B_MOVES ? A_MOVES : B_MOVES); ++nth) \
  if (nth < MOVES((shape).height, (shape).width))

// Where this work-item finds its part of an operand's next block.
typedef struct {
  Operand first;
  long row_stride, column_stride;
  int lines;
} Source;

INLINE Source source_of(Operand start, const NativeFactor factor, const BlockShape shape,
                        int lines) {
  const long down = shape.runs_in_depth ? factor.line_stride : factor.depth_stride;
  const long along = shape.runs_in_depth ? factor.depth_stride : factor.line_stride;
  const int2 first = first_move(shape);
  return (Source){moved_by(start, first.x * down + first.y * along), down, along, lines};
}

// A value that needs no widening can go to local memory by itself. Others wait in registers. The
// twin of the tensor-core kernel takes the same path as the real one.
INLINE bool goes_by_itself(const Operand operand) {
  return (GENERATION != 0 || USES_TENSOR_CORES) && !IS_HALF && operand.kind == WIDE;
}

// Starts on the next block, and steps past it. What lies outside the operand is zero.
INLINE void fetch_block(local Value* block, Value waiting[], const BlockShape shape, Source* source,
                        int depth) {
  const int2 extent =
      shape.runs_in_depth ? (int2)(source->lines, depth) : (int2)(depth, source->lines);
  const int2 room = extent - first_move(shape);
  Operand row = source->first;
  EACH_MOVE(shape) {
    const int2 later = later_move(shape, nth);
    if (nth > 0 && later.y == 0)
      row = moved_by(row, GROUP / ABREAST(shape.width) * source->row_stride);
    const Operand from = moved_by(row, later.y * source->column_stride);
    const int rows_in_column = later.y < room.y ? room.x : 0;
    if (!goes_by_itself(from)) {
      waiting[nth] = later.x < rows_in_column ? value_at(from, 0) : 0;
    } else if (is_in_block(shape, nth)) {
      FETCH_OR_ZERO(target_of_move(block, shape, nth), (global const Value*)from.at, later.x,
                    rows_in_column);
    }
  }
  source->first = moved_by(source->first, BLOCK_DEPTH * (shape.runs_in_depth ? source->column_stride
                                                                             : source->row_stride));
}

INLINE void publish_block(local Value* block, const Value waiting[], const BlockShape shape,
                          const Source* source) {
  if (goes_by_itself(source->first)) return;
  EACH_MOVE(shape) if (is_in_block(shape, nth)) * target_of_move(block, shape, nth) = waiting[nth];
}
