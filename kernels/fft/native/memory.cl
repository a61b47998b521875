// Where a pass finds its lines, and how it reads and writes one value of one.
#pragma once
#include "fft/native/arithmetic.cl"
#include "fft/native/pass.h"

// What a line holds; Values in lib/fft/native/passes.hpp explains each.
#define COMPLEX 0
#define REAL 1
#define PAIRS 2
#define FOLDED 3

// How lines are read or written: along each, if its values are contiguous, or across the lanes.
#define ALONG 0
#define ACROSS 1

// A host's array need only be aligned for its parts. A GPU's buffers are aligned, and gain by it.
typedef T2 StoredT2 __attribute__((aligned(VECTOR_WIDTH > 1 ? sizeof(T) : sizeof(T2))));

#define MAY_BUNDLE (INPUT_ACCESS == ACROSS && INPUT_VALUES == COMPLEX && OUTPUT_VALUES == COMPLEX)

// The lines that are transformed together. The last group along the lanes' axis may not be full.
typedef struct {
  long coordinates[3];
  int lanes;
  int bundle, first_in_bundle;
  int reciprocal;  // Of the bundle, in 16 bits, because a CPU would divide for every value.
} LaneGroup;

INLINE LaneGroup lane_group(const PassArguments* pass, long number) {
  const int bundle = MAY_BUNDLE ? pass->bundle : 1;
  const long lines = pass->counts[LANE_AXIS] * bundle, in_a_row = (lines + LANES - 1) / LANES;
  const long row = number / in_a_row, first_line = (number - row * in_a_row) * LANES;
  const long outer = row / pass->counts[MIDDLE_AXIS];
  return (LaneGroup){{outer, row - outer * pass->counts[MIDDLE_AXIS], first_line / bundle},
                     (int)min(lines - first_line, (long)LANES),
                     bundle,
                     (int)(first_line % bundle),
                     (0xFFFF + bundle) / bundle};
}

// Where the array starts that has all these lines, and where one of them starts in that.
INLINE long array_start(const Placement* of, LaneGroup group) {
  return of->offset + group.coordinates[OUTER_AXIS] * of->strides[OUTER_AXIS];
}
INLINE long line_start(const Placement* of, LaneGroup group, int lane) {
  const int line = group.first_in_bundle + lane;
  const int bundles = MAY_BUNDLE ? line * group.reciprocal >> 16 : line;
  return group.coordinates[MIDDLE_AXIS] * of->strides[MIDDLE_AXIS] +
         (group.coordinates[LANE_AXIS] + bundles) * of->strides[LANE_AXIS] +
         2 * (line - bundles * group.bundle);
}

#define ARE_REALS(values) ((values) == REAL || (values) == PAIRS)

// From one value of a line to the next; a constant where the line is contiguous.
INLINE long step_of(const Placement* of, int values, int access) {
  return access != ALONG ? of->step : ARE_REALS(values) ? 1 : 2;
}

// `at` counts real numbers, so bin k of a folded spectrum lies at 2 k.
INLINE bool is_past_the_fold(const PassArguments* pass, long at) {
  return at > pass->folded_length;
}
INLINE long mirrored(const PassArguments* pass, long at) { return 2 * pass->folded_length - at; }
INLINE bool is_real_bin(const PassArguments* pass, long at) {
  return at == 0 || at == pass->folded_length;
}

INLINE T2 read_value(global const T* input, const PassArguments* pass, LaneGroup group, int lane,
                     long j) {
  global const T* array = input + array_start(&pass->input, group);
  const long step = step_of(&pass->input, INPUT_VALUES, INPUT_ACCESS);
  const long at =
      line_start(&pass->input, group, lane) + (INPUT_VALUES == PAIRS ? 2 * j : j) * step;
  if (INPUT_VALUES == REAL) return (T2)(array[at], 0);
  if (INPUT_VALUES == PAIRS) return (T2)(array[at], array[at + step]);
  if (INPUT_VALUES == FOLDED && is_real_bin(pass, at)) return (T2)(array[at], 0);
  if (INPUT_VALUES == FOLDED && is_past_the_fold(pass, at))
    return *(global const StoredT2*)(array + mirrored(pass, at)) * (T2)(1, -1);
  return *(global const StoredT2*)(array + at);
}

INLINE void write_value(global T* output, const PassArguments* pass, LaneGroup group, int lane,
                        long k, T2 value) {
  global T* array = output + array_start(&pass->output, group);
  const long step = step_of(&pass->output, OUTPUT_VALUES, OUTPUT_ACCESS);
  const long at =
      line_start(&pass->output, group, lane) + (OUTPUT_VALUES == PAIRS ? 2 * k : k) * step;
  if (ARE_REALS(OUTPUT_VALUES)) {
    array[at] = value.x;
    if (OUTPUT_VALUES == PAIRS) array[at + step] = value.y;
  } else if (OUTPUT_VALUES == FOLDED && is_past_the_fold(pass, at)) {
    // The two lanes that mirror themselves have written these bins already.
    const long line = group.coordinates[LANE_AXIS] + lane;
    if (line != 0 && line != pass->edge_lane)
      *(global StoredT2*)(array + mirrored(pass, at)) = value * (T2)(1, -1);
  } else {
    if (OUTPUT_VALUES == FOLDED && is_real_bin(pass, at)) value.y = 0;
    *(global StoredT2*)(array + at) = value;
  }
}
