// One pass of a radix sort: moves each stretch's elements to where their digit goes, in their
// order. `ends` is the running sum of what count_digits.cl counted.
//   GROUP        the work-group size. Several work-items first sort a tile in local memory, so that
//                equal digits are stored side by side.
//   PER_ITEM     a tile's elements for each
//   KEEPS_ORDER  1 to move along where each element began. `from_order` is null in the first pass.
#include "ops/order.cl"
#include "runtime/warp.cl"
#ifndef GROUP
#define GROUP 256
#define PER_ITEM 11
#define KEEPS_ORDER 1
#endif
#define TILE (GROUP * PER_ITEM)
#define EACH_ELEMENT _Pragma("unroll") for (int k = 0; k < PER_ITEM; ++k)
#define EACH_DIGIT for (uint digit = get_local_id(0); digit < radix; digit += GROUP)
#define WARP (GROUP < 32 ? GROUP : 32)
#define WARPS (GROUP / WARP)
#if HAS_PTX && GROUP < 32
#error A ballot needs a whole warp.
#endif
#define EACH_WARP _Pragma("unroll") for (int warp = 0; warp < WARPS; ++warp)

// Each warp takes a stretch of the tile, and counts its digits.
typedef struct {
  union {
    uint lanes_with[WARPS][radix];  // One bit for each.
    Bits values[TILE];              // Sorted.
  };
  ushort origins[KEEPS_ORDER ? TILE : 1];
  ushort counts[WARPS][radix];  // And later where the warp's first of each digit goes.
  ushort totals[radix], totals_of_16[radix / 16];
  long to_output[radix];  // From a place in the sorted tile.
} Tile;

// The lanes of this warp that have the same digit.
INLINE uint peers_of(local Tile* tile, uint digit) {
#if HAS_PTX
  uint peers = ~0U;
#pragma unroll
  for (uint bit = 1; bit < radix; bit *= 2) {
    uint agreeing;
    asm volatile(
        "{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, 0xFFFFFFFF;"
        "@!p not.b32 %0, %0; }"
        : "=r"(agreeing)
        : "r"(digit & bit));
    peers &= agreeing;
  }
  return peers;
#else
  local uint* lanes = &tile->lanes_with[get_local_id(0) / WARP][digit];
  atomic_or(lanes, 1U << get_local_id(0) % WARP);
  WARP_BARRIER();
  return *lanes;
#endif
}

// Counts the warp's next elements, and gives how many before this one had its digit.
INLINE uint rank_in_warp(local Tile* tile, uint digit) {
  const uint warp = (uint)get_local_id(0) / WARP, lane = (uint)get_local_id(0) % WARP;
  const uint peers = peers_of(tile, digit);
  const uint rank = tile->counts[warp][digit] + popcount(peers & ((1U << lane) - 1));
  WARP_BARRIER();
  if (peers >> lane == 1) {
    tile->counts[warp][digit] = rank + 1;
    if (!HAS_PTX) tile->lanes_with[warp][digit] = 0;
  }
  WARP_BARRIER();
  return rank;
}

// Turns the counts into places in the tile, and takes room for them from `next`.
INLINE void place_digits(local Tile* tile, local long* next) {
  EACH_DIGIT {
    uint total = 0;
    EACH_WARP total += tile->counts[warp][digit];
    tile->totals[digit] = total;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint sixteen = get_local_id(0); sixteen < radix / 16; sixteen += GROUP) {
    uint total = 0;
#pragma unroll
    for (uint i = 0; i < 16; ++i) {
      const uint count = tile->totals[16 * sixteen + i];
      tile->totals[16 * sixteen + i] = total;
      total += count;
    }
    tile->totals_of_16[sixteen] = total;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH_DIGIT {
    uint place = tile->totals[digit];
#pragma unroll
    for (uint i = 0; i < radix / 16; ++i) place += i < digit / 16 ? tile->totals_of_16[i] : 0;
    tile->to_output[digit] = next[digit] - place;
    EACH_WARP {
      const uint count = tile->counts[warp][digit];
      tile->counts[warp][digit] = place;
      place += count;
    }
    next[digit] = tile->to_output[digit] + place;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

// A stable sort of `count` values by one digit, into the tile. What fills it up stays last.
INLINE void sort_tile(local Tile* tile, local long* next, global const Bits* from, uint count,
                      uint shift) {
  const uint item = get_local_id(0), first = item / WARP * WARP * PER_ITEM + item % WARP;
  Bits values[PER_ITEM];
  EACH_ELEMENT values[k] = first + k * WARP < count ? from[first + k * WARP] : value_of(~(Bits)0);
  barrier(CLK_LOCAL_MEM_FENCE);  // The tile before has been stored.
  EACH_DIGIT EACH_WARP {
    tile->counts[warp][digit] = 0;
    if (!HAS_PTX) tile->lanes_with[warp][digit] = 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  uint tags[PER_ITEM];  // A digit, and above it a rank.
  EACH_ELEMENT {
    const uint digit = digit_of(values[k], shift);
    tags[k] = digit + radix * rank_in_warp(tile, digit);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  place_digits(tile, next);
  EACH_ELEMENT {
    const uint place = tile->counts[item / WARP][tags[k] % radix] + tags[k] / radix;
    tile->values[place] = values[k];
    if (KEEPS_ORDER) tile->origins[place] = first + k * WARP;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void distribute(
    global Bits* to, global long* to_order, global const Bits* from, global const long* from_order,
    global const long* ends, const RadixJob job) {
  const uint item = get_local_id(0), shift = job.shift;
  const long row = get_group_id(0) / job.stretches, stretch = get_group_id(0) % job.stretches;
  const long start = row * job.length, first = stretch * job.stretch,
             stop = min(first + job.stretch, job.length);
  from += job.offset + start;
#define MOVE(value, origin, place)           \
  if (!KEEPS_ORDER || to) to[place] = value; \
  if (KEEPS_ORDER) to_order[place] = from_order ? from_order[start + (origin)] : (origin);

  local long next[radix];  // The place of each digit's next element.
  EACH_DIGIT {
    const long bin = digit * job.stretches + stretch;
    next[digit] = start + (bin > 0 ? ends[row * radix * job.stretches + bin - 1] : 0);
  }

#if GROUP == 1
  for (long at = first; at < stop; ++at) {
    const Bits value = from[at];
    const long place = next[digit_of(value, shift)]++;
    MOVE(value, at, place)
  }
#else
  local Tile tile;
  for (long base = first; base < stop; base += TILE) {
    const uint count = min(stop - base, (long)TILE);
    sort_tile(&tile, next, from + base, count, shift);
    EACH_ELEMENT {
      const uint i = k * GROUP + item;
      const Bits value = tile.values[i];
      const long place = tile.to_output[digit_of(value, shift)] + i;
      if (i < count) {
        MOVE(value, base + tile.origins[KEEPS_ORDER ? i : 0], place)
      }
    }
  }
#endif
}
