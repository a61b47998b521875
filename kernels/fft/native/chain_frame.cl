// Two plain passes in one launch.
#include "fft/native/chain.cl"

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void transform(CHAIN_PARAMETERS) {
  local Complex values[LOCAL_VALUES];
  local Job drawn;
  run_a_job(CHAIN_ARGUMENTS, values, &drawn, 0, 0);
}
