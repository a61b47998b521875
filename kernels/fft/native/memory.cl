// Where a pass finds its lines, and how it reads and writes one value of one.
#pragma once
#include "fft/native/arithmetic.cl"
#include "fft/native/cache_hints.cl"
#include "fft/native/pass.h"

// What a line holds; Values in lib/fft/native/passes.hpp explains each.
#define COMPLEX 0
#define REAL 1
#define PAIRS 2
#define FOLDED 3

// How lines are read or written: along each, if its values are contiguous, or across the lanes.
#define ALONG 0
#define ACROSS 1

// The lines whose values one Complex holds. The last vector along the lanes' axis may not be full.
typedef struct {
  long coordinates[3];
  int lanes;
  int bundle, first_in_bundle;  // The bundle is 0 where the pass can have none.
  int reciprocal;  // Of the bundle, in 16 bits, because a CPU would divide for every value.
} LaneGroup;

// Where the array starts that has all these lines, and where one of them starts in that.
INLINE long array_start(const Placement* of, LaneGroup group) {
  return of->offset + group.coordinates[OUTER_AXIS] * of->strides[OUTER_AXIS];
}
INLINE long line_start(const Placement* of, LaneGroup group, int lane) {
  const int line = group.first_in_bundle + lane;
  const int bundles = group.bundle != 0 ? line * group.reciprocal >> 16 : line;
  return group.coordinates[MIDDLE_AXIS] * of->strides[MIDDLE_AXIS] +
         (group.coordinates[LANE_AXIS] + bundles) * of->strides[LANE_AXIS] +
         (group.bundle != 0 ? 2 * (line - bundles * group.bundle) : 0);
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

// In real numbers, from the start of the array.
INLINE long offset_of(const Placement* of, int values, int access, LaneGroup group, int lane,
                      long index) {
  return line_start(of, group, lane) +
         (values == PAIRS ? 2 * index : index) * step_of(of, values, access);
}

INLINE T2 read_value(global const T* input, const PassArguments* pass, int values, int access,
                     LaneGroup group, int lane, long j, bool fetches_neighbours) {
  global const T* array = input + array_start(&pass->input, group);
  const long at = offset_of(&pass->input, values, access, group, lane, j);
  if (values == REAL) return (T2)(array[at], 0);
  if (values == PAIRS && access == ACROSS) return (T2)(array[at], array[at + pass->input.step]);
  const bool is_mirrored = values == FOLDED && is_past_the_fold(pass, at);
  T2 value = load_value(array + (is_mirrored ? mirrored(pass, at) : at), fetches_neighbours);
  if (is_mirrored) value.y = -value.y;
  if (values == FOLDED && is_real_bin(pass, at)) value.y = 0;
  return value;
}

INLINE void write_value(global T* output, const PassArguments* pass, int values, int access,
                        LaneGroup group, int lane, long k, T2 value, bool is_streamed) {
  global T* array = output + array_start(&pass->output, group);
  const long at = offset_of(&pass->output, values, access, group, lane, k);
  if (values == REAL || (values == PAIRS && access == ACROSS)) {
    array[at] = value.x;
    if (values == PAIRS) array[at + pass->output.step] = value.y;
    return;
  }
  const bool is_mirrored = values == FOLDED && is_past_the_fold(pass, at);
  if (is_mirrored) value.y = -value.y;
  if (values == FOLDED && is_real_bin(pass, at)) value.y = 0;
  // The two lanes that mirror themselves have written these bins already.
  const long line = group.coordinates[LANE_AXIS] + lane;
  if (!is_mirrored || (line != 0 && line != pass->edge_lane))
    store_value(array + (is_mirrored ? mirrored(pass, at) : at), value, is_streamed);
}
