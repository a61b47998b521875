// Two passes with formulas in one launch.
#include "fft/native/formulas.cl"

#include "fft/native/chain.cl"

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void transform(CHAIN_PARAMETERS,
                                                                              FORMULA_PARAMETERS) {
  local Complex values[LOCAL_VALUES];
  local Job drawn;
  Formulas formulas = FORMULAS_OF_PARAMETERS;
  run_a_job(CHAIN_ARGUMENTS, values, &drawn, &formulas, turn_scale);
}
