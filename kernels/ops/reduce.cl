// Reduces the formula's values over the axes from KEPT on. A work-item adds a short run, a
// work-group adds its items as a tree, and the host runs this again on the groups' results: the
// order is fixed, and the error grows as that of pairwise summation.
//   DIVISOR_TYPE  if defined, the result is divided by a count, as this type
//   AT_ONCE       the chunks that a work-item loads before it adds any
#include "codegen/total.cl"
#include "ops/jobs.h"
#ifndef KEPT
#define KEPT 1
#define AT_ONCE 4
#endif

#define LANES_ARE_KEPT (LANE_LOOP < KEPT)
#define EACH_CHUNK UNROLL for (int at = 0; at < AT_ONCE; ++at)
#define OUTPUT_LANES (LANES_ARE_KEPT ? LANES : 1)

typedef struct {
  Walk walk;
  ReduceJob job;
} Reduce;

INLINE Total term_of(const Inputs in, const Walk walk) {
  Total term;
  term.value = formula(in, walk.scalars);
#ifdef PLACE
  term.place = in.MEMBER_OF(PLACE);
#endif
  return term;
}

// The terms before this one have all their lanes.
INLINE long full_terms(const Cursor start, const Walk walk) {
  if (LANES_ARE_KEPT) return has_lane(start, walk, LANES - 1) ? LONG_MAX : 0;
  if (walk.length % LANES == 0) return LONG_MAX;
  return walk.lane_gap == 1 ? walk.length / LANES : walk.length - (LANES - 1) * walk.lane_gap;
}

// No branch stands between these loads, so that they wait for memory together.
INLINE void add_full_chunks(Total totals[LANES], EACH_INPUT(BUFFER_PARAMETER) const Cursor start,
                            const Walk walk, long term, uint step, int reach) {
  Inputs chunks[AT_ONCE][LANES];
  EACH_CHUNK load_as(reach, chunks[at],
                     EACH_INPUT(BUFFER_ARGUMENT) advance(start, walk, KEPT, RANK, term + at * step),
                     walk);
  EACH_CHUNK EACH_LANE totals[lane] = combine(totals[lane], term_of(chunks[at][lane], walk));
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void reduce(global Result* values,
                                                                      global long* places,
                                                                      EACH_INPUT(BUFFER_PARAMETER)
                                                                          const Reduce given) {
  const Walk walk = given.walk;
  const uint item = get_local_id(0), depth = 1 << given.job.depth_shift,
             width = GROUP >> given.job.depth_shift;
  // Neighbouring work-items follow the lanes, where memory is contiguous.
  const uint slice = LANES_ARE_KEPT ? item / width : item % depth;
  const uint column = LANES_ARE_KEPT ? item % width : item / depth;
  const uint groups_across = (((given.job.outputs + width - 1) << given.job.depth_shift) / GROUP);
  const long part = (uint)group_id(walk) / groups_across;
  const long output = (long)((uint)group_id(walk) % groups_across) * width + column;
  const Cursor start = advance(origin(walk), walk, 0, KEPT, output);

  Total totals[LANES];
  EACH_LANE totals[lane] = nothing();
  const long stop =
      output < given.job.outputs ? min(given.job.terms, (part + 1) * given.job.run * depth) : 0;
  long term = part * given.job.run * depth + slice;
#if AT_ONCE > 1
  const long last = min(stop, full_terms(start, walk)) - (AT_ONCE - 1) * depth;
#pragma unroll 1
  for (; walk.is_aligned && term < last; term += AT_ONCE * depth)
    add_full_chunks(totals, EACH_INPUT(BUFFER_ARGUMENT) start, walk, term, depth, AS_CHUNK);
#pragma unroll 1
  for (; term < last; term += AT_ONCE * depth)
    add_full_chunks(totals, EACH_INPUT(BUFFER_ARGUMENT) start, walk, term, depth, ALL_LANES);
#endif
  for (; term < stop; term += depth) {
    const Cursor cursor = advance(start, walk, KEPT, RANK, term);
    Inputs in[LANES];
    load(in, EACH_INPUT(BUFFER_ARGUMENT) cursor, walk, is_whole(cursor, walk));
    EACH_LANE {
      const Total next = term_of(in[lane], walk);
      if (has_lane(cursor, walk, lane)) totals[lane] = combine(totals[lane], next);
    }
  }
  UNROLL for (int gap = LANES / 2; gap >= OUTPUT_LANES; gap /= 2) {
    EACH_LANE if (lane < gap) totals[lane] = combine(totals[lane], totals[lane + gap]);
  }

  local Total shared[OUTPUT_LANES][GROUP];
  EACH_LANE if (lane < OUTPUT_LANES) shared[lane][item] = totals[lane];
  for (uint gap = depth / 2; gap > 0; gap /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint partner = item + gap * (LANES_ARE_KEPT ? width : 1);
    EACH_LANE if (lane < OUTPUT_LANES && slice < gap) shared[lane][item] =
        combine(shared[lane][item], shared[lane][partner]);
  }

  EACH_LANE {
    if (lane >= OUTPUT_LANES || slice != 0 || output >= given.job.outputs) continue;
    if (LANES_ARE_KEPT && !has_lane(start, walk, lane)) continue;
    const long at = start.at[0] + lane * walk.lane_gap * walk.strides[0][LANE_LOOP] +
                    part * given.job.part_stride;
    Total total = shared[lane][item];
#ifdef DIVISOR_TYPE
    total.value /= (DIVISOR_TYPE)given.job.divisor;
#endif
    if (values) values[at] = total.value;
#ifdef PLACE
    places[at] = total.place;
#endif
  }
}
