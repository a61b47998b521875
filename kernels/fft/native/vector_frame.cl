// A pass on a CPU.
#include "fft/native/first_pass.cl"
#include "fft/native/vector_pass.cl"

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void transform(global const T* input,
                                                                     global T* output,
                                                                     global const T2* tables,
                                                                     const PassArguments given,
                                                                     const T2 scale) {
  local Complex values[LOCAL_VALUES];
  const PassArguments pass = given;
  EACH_LANE_GROUP(number, pass) {
    const LaneGroup group = lane_group(&pass, number);
    const Line line = {values, group.coordinates[COLUMN_AXIS], &pass, tables, scale};
    read_lines(input, &line, group);
    transform_what_was_read(&line);
    write_lines(output, &line, group);
  }
}
