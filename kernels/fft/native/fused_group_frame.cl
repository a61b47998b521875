// A pass with formulas, on a GPU.
#include "fft/native/formulas.cl"

#include "fft/native/group_pass.cl"
#include "fft/native/prefetch.cl"

INLINE void transform_lines(global const T* input, global T* output, const Line* line,
                            Lines lines) {
  read_lines(input, line, lines);
  if (!READS_FORMULA) prefetch_share(input, line->pass);
  AWAIT_READS;
  finish_lines(output, line, lines);
}

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void transform(PASS_PARAMETERS,
                                                                              FORMULA_PARAMETERS) {
  local Complex values[LOCAL_VALUES];
  const PassArguments pass = pass_given;
  Formulas formulas = FORMULAS_OF_PARAMETERS;
  const Lines lines = {pass.lines.first + (long)group_number(&pass) * LANES, pass.lines.stop};
  const Line line = {values, 0, &pass, tables, scale, &formulas, turn_scale};
#if TOTALS == TOTALS_OF_ARRAYS
  local Total array_totals[LANES * TOTALS_PITCH];
  formulas.array_totals = array_totals;
  EACH_ITEM(item, TOTALS_PITCH) array_totals[item] = nothing();
  KEEP_LOOP for (int round = 0; round < given.job.rounds; ++round) {
    transform_lines(input, output, &line, lines);
    formulas.first_array += given.job.array_step;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  formulas.first_array = given.job.first_array;
  write_totals(&line, lines);
#else
  transform_lines(input, output, &line, lines);
#endif
}
