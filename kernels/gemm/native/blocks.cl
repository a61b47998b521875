// On a GPU, blocks of both operands pass through local memory. It holds two stages: one pair
// of blocks is multiplied while the next is on its way.
//   TILE_ROWS, WARP_ROWS              multiples of 16
//   TILE_COLUMNS, WARP_COLUMNS        multiples of 8
//   BLOCK_DEPTH                       a multiple of STEP
//   USES_TENSOR_CORES                 0 for plain arithmetic
//   A_RUNS_IN_DEPTH, B_RUNS_IN_DEPTH  whether a line's elements are the nearest
//   A_IS_COPIED, B_IS_COPIED          as in BlockShape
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
#define A_IS_COPIED !IS_HALF
#define B_IS_COPIED 0
#endif
#ifndef USES_TENSOR_CORES
#define USES_TENSOR_CORES 1
#endif

#define GROUP (WARP * (TILE_ROWS / WARP_ROWS) * (TILE_COLUMNS / WARP_COLUMNS))
// The work-items that go side by side along a row of this many values.
#define ABREAST(width) ((width) <= 8 ? 8 : (width) <= 16 ? 16 : WARP)

// A block keeps the order that its operand has in memory, so its rows are lines or depths.
typedef struct {
  int runs_in_depth, height, width, pitch;
  // Whether values go to local memory by themselves. They then need no widening, and lie in
  // contiguous rows. Others wait in registers.
  int is_copied;
} BlockShape;

#define HEIGHT(lines, runs_in_depth) ((runs_in_depth) ? (lines) : BLOCK_DEPTH)
#define WIDTH(lines, runs_in_depth) ((runs_in_depth) ? BLOCK_DEPTH : (lines))
// With this padding, 8 lines by 4 depths fall in different banks.
#define PITCH(lines, runs_in_depth) \
  ((runs_in_depth) ? BLOCK_DEPTH + 4 : (lines) | (32 / (int)sizeof(Value)))
#define SHAPE(lines, order) order, HEIGHT(lines, order), WIDTH(lines, order), PITCH(lines, order)
#define A_BLOCK ((BlockShape){SHAPE(TILE_ROWS, A_RUNS_IN_DEPTH), A_IS_COPIED})
#define B_BLOCK ((BlockShape){SHAPE(TILE_COLUMNS, B_RUNS_IN_DEPTH), B_IS_COPIED})
#define A_SIZE (HEIGHT(TILE_ROWS, A_RUNS_IN_DEPTH) * PITCH(TILE_ROWS, A_RUNS_IN_DEPTH))
#define STAGE_SIZE \
  (A_SIZE + HEIGHT(TILE_COLUMNS, B_RUNS_IN_DEPTH) * PITCH(TILE_COLUMNS, B_RUNS_IN_DEPTH))

// A place in local memory, in bytes. On a card it takes one register, where a pointer takes two.
#if GENERATION == 0
typedef local uchar* Local;
#define LOCAL(pointer) ((Local)(pointer))
#define VALUES_AT(place) ((local Value*)(place))
#else
typedef uint Local;
#define LOCAL ADDRESS
#define VALUES_AT(place) ((local Value*)(size_t)(place))
#endif
#define BYTES(values) ((values) * (int)sizeof(Value))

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

#define MOVES(height, width) \
  (DIVIDE_UP(height, GROUP / ABREAST(width)) * DIVIDE_UP(width, ABREAST(width)))
#define A_MOVES MOVES(HEIGHT(TILE_ROWS, A_RUNS_IN_DEPTH), WIDTH(TILE_ROWS, A_RUNS_IN_DEPTH))
#define B_MOVES MOVES(HEIGHT(TILE_COLUMNS, B_RUNS_IN_DEPTH), WIDTH(TILE_COLUMNS, B_RUNS_IN_DEPTH))
// Its bound is a constant before any inlining, or the values would not stay in registers.
#define EACH_MOVE(shape)                                                      \
  UNROLLED(int nth = 0; nth < (A_MOVES > B_MOVES ? A_MOVES : B_MOVES); ++nth) \
  if (nth < MOVES((shape).height, (shape).width))

// This work-item's part of an operand's next block. The tensor cores wait for every instruction
// that moves it, so all that can be is worked out beforehand.
typedef struct {
  Operand from;
  long row_stride, column_stride;
  Local to;
  int lines;  // From its first move's on.
} Source;

INLINE Source source_of(Operand start, const NativeFactor factor, const BlockShape shape, int lines,
                        local Value* block) {
  const long down = shape.runs_in_depth ? factor.line_stride : factor.depth_stride;
  const long along = shape.runs_in_depth ? factor.depth_stride : factor.line_stride;
  const int2 first = first_move(shape);
  Source source = {start, down, shape.is_copied ? 1 : along,
                   LOCAL(block + first.x * shape.pitch + first.y),
                   lines - (shape.runs_in_depth ? first.x : first.y)};
  source.from = moved_by(start, first.x * source.row_stride + first.y * source.column_stride);
  return source;
}

INLINE void skip_blocks(Source* source, const BlockShape shape, long blocks) {
  const long stride = shape.runs_in_depth ? source->column_stride : source->row_stride;
  source->from = moved_by(source->from, blocks * BLOCK_DEPTH * stride);
}

// Copies it if `index` is under `count`, and else reads nothing and writes zero. The L2 cache
// takes the whole line, whose rest is in the next block.
INLINE void copy_value(Local to, const Operand from, int index, int count) {
#if GENERATION == 0
  *VALUES_AT(to) = index < count ? value_at(from, 0) : 0;
#else
  asm volatile(
      "{.reg .pred outside; setp.ge.s32 outside, %2, %3;"
      "cp.async.ca.shared.global.L2::128B [%0], [%1], %4, outside;}" ::"r"(to),
      "l"(from.at), "r"(index), "r"(count), "n"(BYTES(1))
      : "memory");
#endif
}

// Starts on the next block. What lies outside the operand is zero.
INLINE void fetch_block(Value waiting[], const BlockShape shape, const Source* source, int depth) {
  const int2 first = first_move(shape);
  const int2 room = shape.runs_in_depth ? (int2)(source->lines, depth - first.y)
                                        : (int2)(depth - first.x, source->lines);
  Operand row = source->from;
  EACH_MOVE(shape) {
    const int2 later = later_move(shape, nth);
    if (nth > 0 && later.y == 0)
      row = stepped(row, GROUP / ABREAST(shape.width) * source->row_stride);
    const Operand from = moved_by(row, later.y * source->column_stride);
    const int rows_in_column = later.y < room.y ? room.x : 0;
    if (!shape.is_copied) {
      waiting[nth] = later.x < rows_in_column ? value_at(from, 0) : 0;
    } else if (is_in_block(shape, nth)) {
      copy_value(source->to + BYTES(later.x * shape.pitch + later.y), from, later.x,
                 rows_in_column);
    }
  }
}

INLINE void publish_block(const Value waiting[], const BlockShape shape, const Source* source) {
  EACH_MOVE(shape) {
    const int2 later = later_move(shape, nth);
    if (!shape.is_copied && is_in_block(shape, nth))
      VALUES_AT(source->to)[later.x * shape.pitch + later.y] = waiting[nth];
  }
}
