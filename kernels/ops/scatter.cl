// Combines each of the formula's values with the element at its offset, unless that is negative.
//   COMBINE  ASSIGN, to offsets that differ; ADD; MIN or MAX, of real values
//   TYPE     the values', and WORD, the unsigned one of that size, whose atomic functions
//            start with FAMILY
//   ALONE    1 if a single work-item does it all, and so needs no atomics
#include "codegen/formula.cl"
#include "ops/atomics.cl"
#include "ops/jobs.h"
#define ASSIGN 0
#define ADD 1
#define MIN 2
#define MAX 3
#ifndef COMBINE
#define COMBINE ADD
#define ALONE 0
#define TYPE float
#define WORD uint
#define FAMILY atomic
#define formula(in, scalars, offset) (*(offset) = 0, formula(in, scalars))
#endif
#define EXPANDED_UPDATE(type, word, family, to, value) UPDATE(type, word, family, to, value)
#define EXTREME(a, b) (COMBINE == MIN ? RESULT_OP(minimum)(a, b) : RESULT_OP(maximum)(a, b))

INLINE void combine(global Result* to, Result value) {
#if COMBINE == ASSIGN
  *to = value;
#elif ALONE
  *to = COMBINE == ADD ? RESULT_OP(add)(*to, value) : EXTREME(*to, value);
#elif COMBINE == ADD
  add_to(to, value);
#else
  EXPANDED_UPDATE(TYPE, WORD, FAMILY, to, EXTREME(old, value))
#endif
}

typedef struct {
  Walk walk;
  ScatterJob job;
} Scatter;

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void scatter(global Result* out,
                                                                       EACH_INPUT(BUFFER_PARAMETER)
                                                                           const Scatter given) {
  const Walk walk = given.walk;
  const long first = group_id(walk) * GROUP + get_local_id(0);
  const long stop = ALONE ? given.job.count : min(first + 1, given.job.count);
  for (long index = first; index < stop; ++index) {
    long offset;
    const Result value =
        formula(inputs_at(EACH_INPUT(BUFFER_ARGUMENT) walk, index), walk.scalars, &offset);
    if (offset >= 0) combine(out + offset, value);
  }
}
