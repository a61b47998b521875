// Slides a window of taps across images, and sums its products with the values under it. `before`
// gives those values, and `after` takes the sums. A work-group keeps a tile's values in local
// memory, and each of them that a work-item loads serves a run of sums down one column.
//
// The Walk has BATCH_LOOPS, then any for the planes that add to the same sums, then the rows, and
// last the columns.
//   REAL, PARTS  the terms' real type, and 2 if they are complex
//   ROW_STEPS    has a bit for each operand that differs from row to row
//   WIDTH        neighbouring columns in one vector of a CPU
#include "codegen/formulas.cl"
#include "ops/jobs.h"
#ifndef TAP_ROWS
#define REAL float
#define PARTS 2
#define WIDTH 1
#define TAP_ROWS 3
#define TAP_COLUMNS 5
#define TILE_ROWS 32
#define TILE_COLUMNS 64
#define RUN 8
#define BATCH_LOOPS 0
#define ROW_STEPS 3
#endif
#pragma OPENCL FP_CONTRACT ON

#define KEEP_LOOP _Pragma("unroll 1")
// A GPU's work-item then waits for all its loads together. A CPU's takes the whole tile.
#if GROUP > 1
#define UNROLL_LOADS _Pragma("unroll")
#else
#define UNROLL_LOADS
#endif
#define DIVIDE_UP(a, b) (((a) + (b)-1) / (b))

#define PASTE(type, count) type##count
#define VECTOR_OF(type, count) PASTE(type, count)
#if PARTS == 1
typedef REAL Term;
#else
typedef VECTOR_OF(REAL, 2) Term;
#endif
#if WIDTH == 1
typedef REAL Vector;
#else
typedef VECTOR_OF(REAL, WIDTH) Vector __attribute__((aligned(sizeof(REAL))));
#endif

typedef union {
  Term whole;
  REAL parts[PARTS];
} SplitTerm;

enum {
  ROW_LOOP = RANK - 2,
  VALUE_ROWS = TILE_ROWS + TAP_ROWS - 1,
  VALUE_COLUMNS = TILE_COLUMNS + TAP_COLUMNS - 1,
  RUNS_ACROSS = TILE_COLUMNS / WIDTH,
  OWN_RUNS = TILE_ROWS / RUN * RUNS_ACROSS / GROUP
};

typedef struct __attribute__((aligned(16))) {
  REAL taps[TAP_COLUMNS][DIVIDE_UP(TAP_ROWS, 4) * 4][PARTS];
  REAL values[PARTS][VALUE_ROWS][VALUE_COLUMNS];
} Tile;

typedef union {
  Vector vectors[RUN][PARTS];
  REAL lanes[RUN][PARTS][WIDTH];
} Run;

typedef struct {
  uint row, column;
} Place;

// A tile's first sum, and the last that exists, counted from there.
typedef struct {
  Cursor first;
  Place last;
} Bounds;

INLINE Cursor rows_further(Cursor cursor, const Walk walk, ulong rows) {
#pragma unroll
  for (int i = 0; i < OPERANDS; ++i) {
    if (ROW_STEPS >> i & 1) cursor.at[i] += rows * walk.strides[i][ROW_LOOP];
  }
  return cursor;
}

// Declares `in`, with one formula's operands at a place from `corner`.
#define FETCH_OPERAND(i, type, pack, kind, access) in.x##i = GET_##kind(i, AT_##access(i, steps));
#define FETCH(EACH_OPERAND, corner, place)                       \
  const Cursor cursor = rows_further(corner, walk, (place).row); \
  const long steps = (place).column;                             \
  Inputs in;                                                     \
  EACH_OPERAND(FETCH_OPERAND)

INLINE void load_taps(local Tile* tile, EACH_INPUT(BUFFER_PARAMETER) const Walk walk,
                      const Cursor corner) {
  KEEP_LOOP for (uint item = get_local_id(0); item < TAP_ROWS * TAP_COLUMNS; item += GROUP) {
    const Place at = {item / TAP_COLUMNS, item % TAP_COLUMNS};
    FETCH(INPUTS_OF_taps, corner, at)
    const SplitTerm tap = {taps(in, walk.scalars)};
    for (int part = 0; part < PARTS; ++part) tile->taps[at.column][at.row][part] = tap.parts[part];
  }
}

// A work-item stays in one column, so what the formula makes of that is computed once. Past the
// image it repeats the edge, for sums that nobody stores, so that no branch stands between loads.
INLINE void load_columns(local Tile* tile, EACH_INPUT(BUFFER_PARAMETER) const Walk walk,
                         const Bounds bounds, int first, int count) {
  const uint across = count < GROUP ? count : GROUP, down = GROUP / across, item = get_local_id(0);
  if (item >= across * down) return;
  UNROLL_LOADS for (int round = 0; round < DIVIDE_UP(VALUE_ROWS, down); ++round) {
    for (int step = 0; step < DIVIDE_UP(count, across); ++step) {
      const uint row = item / across + round * down, column = first + item % across + step * across;
      const Place at = {min(row, bounds.last.row + TAP_ROWS - 1),
                        min(column, bounds.last.column + TAP_COLUMNS - 1)};
      FETCH(INPUTS_OF_before, bounds.first, at)
      const SplitTerm value = {before(in, walk.scalars)};
      if (((round + 1) * down > VALUE_ROWS && row >= VALUE_ROWS) ||
          ((step + 1) * across > count && column >= first + count))
        continue;
      for (int part = 0; part < PARTS; ++part) tile->values[part][row][column] = value.parts[part];
    }
  }
}

INLINE Place start_of_run(int own) {
  const uint number = get_local_id(0) + own * GROUP;
  return (Place){number / RUNS_ACROSS * RUN, number % RUNS_ACROSS * WIDTH};
}

INLINE void add_product(Vector sum[PARTS], const Vector value[PARTS], local const REAL* tap) {
  sum[0] += value[0] * tap[0];
#if PARTS == 2
  sum[0] -= value[1] * tap[1];
  sum[1] += value[0] * tap[1];
  sum[1] += value[1] * tap[0];
#endif
}

INLINE Run with_products(Run run, local const Tile* tile, Place start) {
  KEEP_LOOP for (int column = 0; column < TAP_COLUMNS; ++column) {
#pragma unroll
    for (int row = 0; row < RUN + TAP_ROWS - 1; ++row) {
      Vector value[PARTS];
      for (int part = 0; part < PARTS; ++part)
        value[part] =
            *(local const Vector*)&tile->values[part][start.row + row][start.column + column];
#pragma unroll
      for (int sum = 0; sum < RUN; ++sum) {
        if (row >= sum && row - sum < TAP_ROWS)
          add_product(run.vectors[sum], value, tile->taps[column][row - sum]);
      }
    }
  }
  return run;
}

#define OUTPUT_OFFSET(i, type, pack, kind, access) AT_##access(i, (long)at.column)
#define EACH_SUM(row, lane) \
  UNROLL_LOADS for (int row = 0; row < RUN; ++row) for (int lane = 0; lane < WIDTH; ++lane)

// `out` may be an operand too, so no load could pass a store.
INLINE void store_run(global Result* out, EACH_INPUT(BUFFER_PARAMETER) const Walk walk,
                      const Bounds bounds, Place start, const Run* run) {
  Inputs operands[RUN][WIDTH];
  EACH_SUM(row, lane) {
    const Place at = {start.row + row, start.column + lane};
    if (at.row > bounds.last.row || at.column > bounds.last.column) continue;
    FETCH(INPUTS_OF_after, bounds.first, at)
    operands[row][lane] = in;
  }
  EACH_SUM(row, lane) {
    const Place at = {start.row + row, start.column + lane};
    if (at.row > bounds.last.row || at.column > bounds.last.column) continue;
    SplitTerm sum;
    for (int part = 0; part < PARTS; ++part) sum.parts[part] = run->lanes[row][part][lane];
    const Cursor cursor = rows_further(bounds.first, walk, at.row);
    out[OUTPUT(OUTPUT_OFFSET)] = after(operands[row][lane], walk.scalars, sum.whole);
  }
}

INLINE Bounds bounds_of(const Walk walk, const StencilJob job, Cursor image, long row,
                        long column) {
  return (Bounds){advance(rows_further(image, walk, row), walk, ROW_LOOP + 1, RANK, column),
                  {min(job.rows - row, (long)TILE_ROWS) - 1,
                   min(job.columns - column, (long)TILE_COLUMNS) - 1}};
}

typedef struct {
  Walk walk;
  StencilJob job;
} Stencil;

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void stencil(global Result* out,
                                                                       EACH_INPUT(BUFFER_PARAMETER)
                                                                           const Stencil given) {
  local Tile tile;
  const Walk walk = given.walk;
  const StencilJob job = given.job;
  // Interleaved images take each tile one after the other, while the cache has their memory.
  const ulong across = DIVIDE_UP((ulong)job.columns, TILE_COLUMNS),
              down = DIVIDE_UP((ulong)job.rows, TILE_ROWS);
  const ulong number = (ulong)group_id(walk) / job.interleaved, tile_row = number / across;
  const long row = tile_row % down * TILE_ROWS, column = number % across * TILE_COLUMNS;
  const Cursor image =
      advance(origin(walk), walk, 0, BATCH_LOOPS,
              tile_row / down * job.interleaved + group_id(walk) % job.interleaved);

  Run runs[OWN_RUNS] = {0};
  KEEP_LOOP for (long plane = 0; plane < (BATCH_LOOPS < ROW_LOOP ? job.planes : 1); ++plane) {
    if (plane != 0) barrier(CLK_LOCAL_MEM_FENCE);
    const Cursor corner = advance(image, walk, BATCH_LOOPS, ROW_LOOP, plane);
    const Bounds bounds = bounds_of(walk, job, corner, row, column);
    load_columns(&tile, EACH_INPUT(BUFFER_ARGUMENT) walk, bounds, 0, TILE_COLUMNS);
    load_columns(&tile, EACH_INPUT(BUFFER_ARGUMENT) walk, bounds, TILE_COLUMNS, TAP_COLUMNS - 1);
    load_taps(&tile, EACH_INPUT(BUFFER_ARGUMENT) walk, corner);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int own = 0; own < OWN_RUNS; ++own) {
      const Place start = start_of_run(own);
      if (start.row <= bounds.last.row && start.column <= bounds.last.column)
        runs[own] = with_products(runs[own], &tile, start);
    }
  }
  const Bounds bounds = bounds_of(walk, job, image, row, column);
  for (int own = 0; own < OWN_RUNS; ++own)
    store_run(out, EACH_INPUT(BUFFER_ARGUMENT) walk, bounds, start_of_run(own), &runs[own]);
}
