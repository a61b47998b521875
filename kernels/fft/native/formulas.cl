// The formulas of a fused pass: `before` gives its input, `between` turns a spectrum into the input
// of the way back, and `after` takes its output.
//
// Lines keep the coordinates that they would have in dense arrays. The Walk has OUTER_LOOPS for the
// arrays, then any for the lines within one, and last the step's axis.
#pragma once
#include "codegen/formulas.cl"
#ifdef REDUCTION
#include "codegen/total.cl"
#else
typedef char Total;
#endif
// The rest is a transform's, with names and rounding of its own.
#undef UNROLL
#pragma OPENCL FP_CONTRACT ON
#include "fft/native/first_pass.cl"
#include "fft/native/fused.h"
#include "fft/native/memory.cl"
#ifndef OUTER_LOOPS
#define OUTER_LOOPS 1
#endif

// What becomes of the values of `after`, if they are not stored. Another kernel reduces the totals.
#define NO_TOTALS 0
#define TOTALS_OF_LINES 1   // Each work-item has one, of its part of a line.
#define TOTALS_OF_ARRAYS 2  // Each element has one, of that element in several arrays.
#define TOTALS_PITCH (OUTPUTS * (OUTPUT_VALUES == PAIRS ? 2 : 1) | 1)

#define HAS_INNER_LOOPS (OUTER_LOOPS < RANK - 1)
#if IS_ONLY_PASS
typedef int Position;
#define POSITION_STEP(end) 1
#else
typedef long Position;
#define POSITION_STEP(end) (end).step
#endif

typedef struct {
  Walk walk;
  FusedArguments job;
} Fused;

#define BUFFER_MEMBER(i, type, pack, kind, access) BUFFER_##kind(type) buffer##i;
typedef struct Formulas {
  EACH_INPUT(BUFFER_MEMBER)
  global Result* out;
  global long* places;
  Fused given;
  long first_array;
  Total totals[VECTOR_WIDTH];
  local Total* array_totals;
} Formulas;

// Where a line of the pass starts.
typedef struct {
  Cursor cursor;  // At position 0.
  Position first;
  bool exists;  // The last round may go past the last array.
} Spot;

INLINE Spot spot_of(const Formulas* formulas, const Placement* of, int values, FormulaEnd end,
                    LaneGroup group, int lane) {
  const Walk walk = formulas->given.walk;
  const FusedArguments job = formulas->given.job;
  long array = formulas->first_array + group.coordinates[OUTER_AXIS];
  ulong element = (ulong)line_start(of, group, lane) / (ARE_REALS(values) ? 1 : 2);
  if (VECTOR_WIDTH > 1) {  // A CPU's lanes may be arrays.
    array += element / end.array_size;
    element %= end.array_size;
  }
  const ulong first = IS_ONLY_PASS ? 0 : HAS_INNER_LOOPS ? element / job.inner : element;
  const bool exists = TOTALS != TOTALS_OF_ARRAYS || array < job.arrays;
  const Cursor cursor = advance(origin(walk), walk, 0, OUTER_LOOPS, exists ? array : 0);
  return (Spot){advance(cursor, walk, OUTER_LOOPS, RANK - 1, element - first * job.inner), first,
                exists};
}

// Declares `in`, with one formula's operands at `steps` along the spot's line.
#define FETCH_OPERAND(i, type, pack, kind, access)        \
  {                                                       \
    BUFFER_##kind(type) buffer##i = formulas->buffer##i;  \
    in.x##i = GET_##kind(i, AT_##access(i, (long)steps)); \
  }
#define FETCH(EACH_OPERAND)               \
  const Walk walk = formulas->given.walk; \
  const Cursor cursor = spot.cursor;      \
  Inputs in;                              \
  EACH_OPERAND(FETCH_OPERAND)

// Where a folded spectrum keeps that bin.
INLINE bool is_mirrored(const PassArguments* pass, int values, Position at) {
  return values == FOLDED && is_past_the_fold(pass, 2 * at);
}
INLINE T2 unfolded(const PassArguments* pass, int values, Position at, T2 value) {
  if (is_mirrored(pass, values, at)) value.y = -value.y;
  if (values == FOLDED && is_real_bin(pass, 2 * at)) value.y = 0;
  return value;
}

// Every fused frame ends with these. `out` may be an operand too, or lie between the passes of a
// chain. Each element is then read before it is written, by the same work-group.
#define FORMULA_PARAMETERS                                                        \
  const T2 turn_scale, global Result *restrict out, global long *restrict places, \
      EACH_INPUT(BUFFER_PARAMETER) const Fused given
#define FORMULAS_OF_PARAMETERS \
  { EACH_INPUT(BUFFER_ARGUMENT) out, places, given, given.job.first_array }

// An end that is a formula gets null for `input` or `output`.
#define PASS_PARAMETERS                                                      \
  global const T *input, global T *output, global const T2 *restrict tables, \
      const PassArguments pass_given, const T2 scale
