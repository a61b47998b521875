// A pass on a GPU. A work-group transforms LANES lines, with WORKERS work-items for each.
//
// Where it can, the first stage takes its values straight from global memory, and the last gives
// them straight back, which saves two trips through local memory and two barriers. Such a stage is
// named by FIRST_RADIX or LAST_RADIX, and is not in EACH_STAGE.
#define VECTOR_WIDTH 1
#define SYNCHRONIZE barrier(CLK_LOCAL_MEM_FENCE)
#include "fft/native/line.cl"

// Neighbouring work-items take neighbours in memory, so the input and the output may each give a
// work-item another line.
INLINE int lane_for(int access) {
  return access == ALONG ? get_local_id(0) / WORKERS : get_local_id(0) % LANES;
}
INLINE uint worker_for(int access) {
  return access == ALONG ? get_local_id(0) % WORKERS : get_local_id(0) / LANES;
}

// A lane that has no line of its own repeats the last one and writes nothing, so no load needs a
// branch.
INLINE int line_for(int access, LaneGroup group) { return min(lane_for(access), group.lanes - 1); }

#define LINE_FOR(access)                                                                           \
  {                                                                                                \
    values + lane_for(access) * LINE_PITCH, worker_for(access),                                    \
        group.coordinates[COLUMN_AXIS] + (COLUMN_AXIS == LANE_AXIS ? line_for(access, group) : 0), \
        &pass, tables, bin_places, scale                                                           \
  }

INLINE Complex read_input(global const T* input, const Line* line, LaneGroup group, long j) {
  return spread(read_value(input, line->pass, group, line_for(INPUT_ACCESS, group), j));
}

INLINE void read_line(global const T* input, const Line* line, LaneGroup group) {
#ifdef FIRST_RADIX
  const uint span = POINTS / FIRST_RADIX;
  SHARE(j, span) {
    Complex x[FIRST_RADIX];
    UNROLL for (uint q = 0; q < FIRST_RADIX; ++q) {
      x[q] = as_input(line, j + q * span, read_input(input, line, group, (long)j + q * span));
    }
    DFT(FIRST_RADIX)(x);
    UNROLL for (uint q = 0; q < FIRST_RADIX; ++q) {
      line->values[j + q * place(span)] =
          q == 0 ? x[q] : multiply(x[q], TABLE(stages, (q - 1) * span + j));
    }
  }
#else
  SHARE(j, INPUTS) put_input(line, j, read_input(input, line, group, j));
#endif
}

INLINE void write_output(global T* output, const Line* line, LaneGroup group, long k,
                         Complex value) {
  write_value(output, line->pass, group, lane_for(OUTPUT_ACCESS), k, (T2)(value.re, value.im));
}

INLINE void write_line(global T* output, const Line* line, LaneGroup group) {
#ifdef LAST_RADIX
  // Butterflies are taken in the order of their bins, so that neighbours write side by side.
  const uint butterflies = POINTS / LAST_RADIX;
  SHARE(first_bin, butterflies) {
    local const Complex* values = line->values + line->bin_places[first_bin];
    Complex x[LAST_RADIX];
    UNROLL for (uint q = 0; q < LAST_RADIX; ++q) x[q] = values[q];
    DFT(LAST_RADIX)(x);
    UNROLL for (uint q = 0; q < LAST_RADIX; ++q) {
      const long k = (long)first_bin + q * butterflies;
      if (k < OUTPUTS) write_output(output, line, group, k, as_output(line, k, x[q]));
    }
  }
#else
  SHARE(k, OUTPUTS) write_output(output, line, group, k, get_output(line, k));
#endif
}

kernel __attribute__((reqd_work_group_size(LANES * WORKERS, 1, 1))) void transform(
    global const T* input, global T* output, global const T2* tables, global const uint* bin_places,
    const PassArguments given, const T2 scale) {
  local Complex values[LANES * LINE_PITCH];
  const PassArguments pass = given;
  const LaneGroup group = lane_group(&pass, pass.first_group + get_group_id(0));
  const Line reader = LINE_FOR(INPUT_ACCESS), writer = LINE_FOR(OUTPUT_ACCESS);
  read_line(input, &reader, group);
  // In place, one work-item writes what another has read.
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  transform_line(&reader);
  if (lane_for(OUTPUT_ACCESS) < group.lanes) write_line(output, &writer, group);
}
