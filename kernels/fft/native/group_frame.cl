// A pass on a GPU. A work-group transforms LANES lines, with WORKERS work-items for each.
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

// A lane that has no line transforms zeros, in the first lane's column.
#define LINE_FOR(access)                                                                         \
  {                                                                                              \
    values + lane_for(access) * LINE_PITCH, worker_for(access),                                  \
        group.coordinates[COLUMN_AXIS] +                                                         \
            (COLUMN_AXIS == LANE_AXIS && lane_for(access) < group.lanes ? lane_for(access) : 0), \
        &pass, tables, bin_places, scale                                                         \
  }

INLINE void read_line(global const T* input, const Line* line, LaneGroup group) {
  const int lane = lane_for(INPUT_ACCESS);
  SHARE(j, INPUTS) {
    put_input(line, j,
              spread(lane < group.lanes ? read_value(input, line->pass, group, lane, j) : (T2)0));
  }
}

INLINE void write_line(global T* output, const Line* line, LaneGroup group) {
  const int lane = lane_for(OUTPUT_ACCESS);
  if (lane >= group.lanes) return;
  SHARE(k, OUTPUTS) {
    const Complex value = get_output(line, k);
    write_value(output, line->pass, group, lane, k, (T2)(value.re, value.im));
  }
}

kernel __attribute__((reqd_work_group_size(LANES * WORKERS, 1, 1))) void transform(
    global const T* input, global T* output, global const T2* tables, global const uint* bin_places,
    const PassArguments given, const T2 scale) {
  local Complex values[LANES * LINE_PITCH];
  const PassArguments pass = given;
  const LaneGroup group = lane_group(&pass, pass.first_group + get_group_id(0));
  const Line reader = LINE_FOR(INPUT_ACCESS), writer = LINE_FOR(OUTPUT_ACCESS);
  read_line(input, &reader, group);
  barrier(CLK_GLOBAL_MEM_FENCE);  // In place, one work-item writes what another has read.
  transform_line(&reader);
  write_line(output, &writer, group);
}
