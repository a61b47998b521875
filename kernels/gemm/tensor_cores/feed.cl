// Brings a tile's blocks to local memory ahead of their use.
//   STAGES  pairs of blocks that local memory holds, at least 3
//
// A work-group calls `open_feed` once, and then `PART_FROM_FEEDERS` with code that calls
// `feed_tile` for each of its tiles. Then it calls `begin_tile` for the same. `await_block` gives
// the stage of each of that tile's blocks in turn, and may be called once more. After it only wgmma
// may still read the stage before, until `leave_stage`.
#pragma once
#include "gemm/phases.cl"
#include "gemm/tensor_cores/packed.cl"
#ifndef STAGES
#define STAGES 3
#endif

typedef struct {
  uint4 a[BLOCK(ROWS)], b[BLOCK(COLUMNS)];
} Stage;

typedef struct {
  Stage blocks[STAGES];
#if GENERATION == 90
  ulong filled[STAGES], left[STAGES];  // Barriers, with a phase for each round of the stages.
#endif
} Stages;

// A run of pairs of packed blocks.
typedef struct {
  global const uint4 *a, *b;
  int count;
} Blocks;

typedef struct {
  local Stages* stages;
  Blocks unfetched;
  int unread;
  Turn fetching, reading;
} Feed;

INLINE void pass_block(Feed* feed) {
  --feed->unfetched.count;
  feed->unfetched.a += BLOCK(ROWS);
  feed->unfetched.b += BLOCK(COLUMNS);
  advance(&feed->fetching, STAGES);
}

#if GENERATION == 90

#define GROUP (SPLIT_GROUP + FEEDERS)
#define PART_FROM_FEEDERS(feeding) SEND_OFF_FEEDERS(SPLIT_GROUP, 240, 24, feeding)

INLINE void fetch(local uint4* to, global const uint4* from, uint chunks, local ulong* filled) {
  asm volatile(HOPPER
               "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes "
               "[%0], [%1], %2, [%3];" ::"r"(ADDRESS(to)),
               "l"(from), "r"(chunks * 16), "r"(ADDRESS(filled))
               : "memory");
}

// It is well into the next tile while the others store their results.
INLINE void feed_tile(Feed* feed, const Blocks blocks) {
  if (get_local_id(0) != SPLIT_GROUP) return;
  _Pragma("unroll 1") for (feed->unfetched = blocks; feed->unfetched.count > 0; pass_block(feed)) {
    const Turn turn = feed->fetching;
    local ulong* filled = feed->stages->filled + turn.stage;
    await_phase(feed->stages->left + turn.stage, turn.round - 1);
    announce(filled, sizeof(Stage));
    fetch(feed->stages->blocks[turn.stage].a, feed->unfetched.a, BLOCK(ROWS), filled);
    fetch(feed->stages->blocks[turn.stage].b, feed->unfetched.b, BLOCK(COLUMNS), filled);
  }
}

INLINE Feed open_feed(local Stages* stages) {
  open_stages(stages->filled, stages->left, STAGES, SPLIT_GROUP);
  barrier(CLK_LOCAL_MEM_FENCE);
  return (Feed){stages};
}

INLINE void begin_tile(Feed* feed, const Blocks blocks) { feed->unread = blocks.count; }

INLINE uint await_block(Feed* feed) {
  const Turn turn = feed->reading;
  if (feed->unread-- > 0) {
    await_phase(feed->stages->filled + turn.stage, turn.round);
    advance(&feed->reading, STAGES);
  }
  return turn.stage;
}

INLINE void leave_stage(const Feed* feed, uint stage) {
  if (get_local_id(0) % 32 == 0) arrive(feed->stages->left + stage);
}

#else

#define GROUP SPLIT_GROUP
#define PART_FROM_FEEDERS(feeding)

INLINE void fetch(local uint4* to, global const uint4* from, uint chunks) {
  UNROLLED(uint first = 0; first < chunks; first += GROUP) {
    const uint i = first + get_local_id(0);
#if GENERATION == 0
    to[i] = from[i];
#else
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(ADDRESS(to + i)), "l"(from + i)
                 : "memory");
#endif
  }
}

INLINE void fetch_next(Feed* feed) {
  if (feed->unfetched.count > 0) {
    fetch(feed->stages->blocks[feed->fetching.stage].a, feed->unfetched.a, BLOCK(ROWS));
    fetch(feed->stages->blocks[feed->fetching.stage].b, feed->unfetched.b, BLOCK(COLUMNS));
  }
  COMMIT_FETCHES();
  pass_block(feed);
}

INLINE Feed open_feed(local Stages* stages) { return (Feed){stages}; }

// The last tile's final `await_block` has freed all stages.
INLINE void begin_tile(Feed* feed, const Blocks blocks) {
  *feed = (Feed){feed->stages, blocks};
  for (int block = 0; block < STAGES - 1; ++block) fetch_next(feed);
}

INLINE uint await_block(Feed* feed) {
  const uint stage = feed->reading.stage;
  AWAIT_FETCHES(STAGES - 2);
  barrier(CLK_LOCAL_MEM_FENCE);
  fetch_next(feed);
  advance(&feed->reading, STAGES);
  return stage;
}

INLINE void leave_stage(const Feed* feed, uint stage) {}

#endif
