// Running totals of the formula's values along the last axis. A long line is cut into parts, and
// the host gives each the total of all before it, so the order of operations is fixed. There is no
// neutral element, since none leaves every signed zero and complex infinity as it is.
//   COMBINE  add or multiply
//   STRIPES  the chunks that a work-item has in flight
//   SHARES   1 if several work-items may share a part
//   LISTS    1 to store where the terms are 1 instead: the total is each one's place in the list
#include "ops/jobs.h"
#ifndef COMBINE
#define COMBINE add
#define STRIPES 4
#define SHARES 1
#define LISTS 0
#endif
#if LISTS
#include "codegen/formula.cl"
#else
#include "codegen/store.cl"
#endif
#define EXPANDED_OP(name) RESULT_OP(name)
#define combine EXPANDED_OP(COMBINE)
#define EACH_STRIPE UNROLL for (int stripe = 0; stripe < STRIPES; ++stripe)

typedef struct {
  Result total;
  bool exists;
} Carry;

INLINE Result after(const Carry carry, Result value) {
  return carry.exists ? combine(carry.total, value) : value;
}
INLINE Carry joined(const Carry carry, Result value) { return (Carry){after(carry, value), true}; }

// Hillis and Steele's scan among each `depth` neighbours, from one side of `shared` to the other.
// Gives the side that it ends on.
INLINE int scan_neighbours(local Result shared[2][STRIPES][GROUP], uint depth) {
  const uint item = get_local_id(0);
  int side = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint gap = 1; gap < depth; gap *= 2, side ^= 1) {
    EACH_STRIPE {
      Result total = shared[side][stripe][item];
      if ((item & (depth - 1)) >= gap) total = combine(shared[side][stripe][item - gap], total);
      shared[side ^ 1][stripe][item] = total;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  return side;
}

typedef struct {
  Walk walk;
  ScanJob job;
} Scan;

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void scan(global Result* out,
                                                                    global const Result* carries,
                                                                    EACH_INPUT(BUFFER_PARAMETER)
                                                                        const Scan given) {
  const Walk walk = given.walk;
  const ScanJob job = given.job;
  const uint item = get_local_id(0), depth = SHARES ? 1 << job.depth_shift : 1;
  const uint slice = item & (depth - 1);
  // Work-items with nothing to do repeat a chunk and store nothing, so all meet at the barriers.
  const ulong unit = (group_id(walk) * GROUP + item) >> job.depth_shift;
  const long part = unit / job.lines, line = unit - part * job.lines;
  const Cursor start = advance(origin(walk), walk, 0, RANK - 1, line);
  const long chunks = walk.counts[RANK - 1];

  Carry carry = {(Result)(0), part > 0 && part < job.parts};
  if (carry.exists) carry.total = carries[line * (job.parts - 1) + part - 1];

  local Result shared[2][STRIPES][GROUP];
  for (long done = 0; done < job.part_chunks; done += STRIPES * depth) {
    const long first = part * job.part_chunks + done + slice;
    Result totals[STRIPES][LANES];
    EACH_STRIPE {
      const Cursor cursor =
          advance(start, walk, RANK - 1, RANK, min(first + stripe * depth, chunks - 1));
      Inputs in[LANES];
      load(in, EACH_INPUT(BUFFER_ARGUMENT) cursor, walk, is_whole(cursor, walk));
      EACH_LANE totals[stripe][lane] = formula(in[lane], walk.scalars);
    }
    EACH_STRIPE {
      EACH_LANE if (lane > 0) totals[stripe][lane] =
          combine(totals[stripe][lane - 1], totals[stripe][lane]);
    }
#if SHARES
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_STRIPE shared[0][stripe][item] = totals[stripe][LANES - 1];
    const int side = scan_neighbours(shared, depth);
#endif

    EACH_STRIPE {
      Carry before = carry;
#if SHARES
      if (slice > 0) before = joined(carry, shared[side][stripe][item - 1]);
      carry = joined(carry, shared[side][stripe][item | (depth - 1)]);
#else
      carry = joined(carry, totals[stripe][LANES - 1]);
#endif
      if (first + stripe * depth >= chunks) continue;
      const Cursor cursor = advance(start, walk, RANK - 1, RANK, first + stripe * depth);
      Result results[LANES];
      EACH_LANE results[lane] = after(before, totals[stripe][lane]);
#if LISTS
      EACH_LANE {
        const long earlier = lane > 0 ? results[lane - 1] : before.total;
        if (results[lane] != earlier && earlier < job.capacity && has_lane(cursor, walk, lane))
          out[line * job.capacity + earlier] = cursor.first + lane;
      }
#else
      store(out, results, cursor, walk, is_whole(cursor, walk));
#endif
    }
  }
}
