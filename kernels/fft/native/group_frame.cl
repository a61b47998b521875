// A pass on a GPU.
#include "fft/native/first_pass.cl"
#include "fft/native/group_pass.cl"
#include "fft/native/prefetch.cl"

// `output` is null if it is the same buffer, because a launch takes longer for each buffer.
kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void transform(
    global T* input, global T* output, global const T2* restrict tables, const PassArguments given,
    const T2 scale) {
  local Complex values[LOCAL_VALUES];
  const PassArguments pass = given;
  const Lines lines = {pass.lines.first + (long)group_number(&pass) * LANES, pass.lines.stop};
  const Line line = {values, 0, &pass, tables, scale};
  read_lines(input, &line, lines);
  prefetch_share(input, &pass);
  AWAIT_READS;
  finish_lines(output != 0 ? output : input, &line, lines);
}
