// Counts how often the formula gives each number under `bins`, and ignores all others. A work-group
// counts in local memory, where many hits on one bin cost little.
//   CAPACITY  the most bins
#include "codegen/formula.cl"
#include "ops/atomics.cl"
#include "ops/jobs.h"
#ifndef CAPACITY
#define CAPACITY 4096
#endif

typedef struct {
  Walk walk;
  TallyJob job;
} Tally;

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void tally(global long* counts,
                                                                     EACH_INPUT(BUFFER_PARAMETER)
                                                                         const Tally given) {
  const Walk walk = given.walk;
  const TallyJob job = given.job;
  const uint item = get_local_id(0);
  local uint bins[CAPACITY];
  for (uint bin = item; bin < job.bins; bin += GROUP) bins[bin] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  const long first = group_id(walk) * job.group_chunks,
             stop = min(first + job.group_chunks, job.chunks);
  for (long chunk = first + item; chunk < stop; chunk += GROUP) {
    const Cursor cursor = advance(origin(walk), walk, 0, RANK, chunk);
    Inputs in[LANES];
    load(in, EACH_INPUT(BUFFER_ARGUMENT) cursor, walk, is_whole(cursor, walk));
    long hits[LANES];
    EACH_LANE hits[lane] = formula(in[lane], walk.scalars);
    EACH_LANE if ((ulong)hits[lane] < job.bins && has_lane(cursor, walk, lane))
        COUNT_ONE(bins + hits[lane]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint bin = item; bin < job.bins; bin += GROUP) {
    if (bins[bin] != 0) add_to(counts + bin, (long)bins[bin]);
  }
}
