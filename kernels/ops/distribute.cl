// One pass of a radix sort: moves each stretch's elements to where their digit goes, in their
// order. `ends` is the running sum of what count_digits.cl counted.
//   GROUP        the work-group size. Several work-items first sort a tile in local memory, so that
//                equal digits are stored side by side.
//   PER_ITEM     a tile's elements for each. Odd, to spread over the banks, and under 16.
//   KEEPS_ORDER  1 to move along where each element began. `from_order` is null in the first pass.
#include "ops/order.cl"
#ifndef GROUP
#define GROUP 256
#define PER_ITEM 11
#define KEEPS_ORDER 1
#endif
#define TILE (GROUP * PER_ITEM)
#define EACH_ELEMENT _Pragma("unroll") for (int k = 0; k < PER_ITEM; ++k)
#define EACH_NIBBLE _Pragma("unroll") for (int nibble = 0; nibble < 16; ++nibble)

typedef struct {
  ushort16 counters[GROUP];  // Also read as [nibble][item].
  Bits values[TILE];
  ushort origins[KEEPS_ORDER ? TILE : 1];
  ushort sums[2][GROUP];
} Tile;

// Replaces each counter by the sum of all before it.
INLINE void scan_counters(local Tile* tile) {
  const uint item = get_local_id(0);
  union {
    ushort16 whole;
    ushort each[16];
  } own = {tile->counters[item]};
  ushort total = 0;
  EACH_NIBBLE {
    const ushort count = own.each[nibble];
    own.each[nibble] = total;
    total += count;
  }
  ushort through = total;
  for (uint gap = 1, side = 0; gap < GROUP; gap *= 2, side ^= 1) {
    tile->sums[side][item] = through;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item >= gap) through += tile->sums[side][item - gap];
  }
  tile->counters[item] = own.whole + (ushort)(through - total);
}

// A stable sort of the tile by four bits.
INLINE void split(local Tile* tile, uint shift) {
  const uint item = get_local_id(0), first = item * PER_ITEM;
  local ushort* counters = (local ushort*)tile->counters;
  Bits values[PER_ITEM];
  ushort origins[PER_ITEM];
  uint tags[PER_ITEM];  // An element's nibble, and above it how many of those came before.
  ulong seen = 0;       // Sixteen counts of four bits.
  EACH_ELEMENT {
    values[k] = tile->values[first + k];
    if (KEEPS_ORDER) origins[k] = tile->origins[first + k];
    const uint nibble = digit_of(values[k], shift) & 15;
    tags[k] = nibble | (uint)(seen >> 4 * nibble & 15) << 4;
    seen += 1UL << 4 * nibble;
  }
  EACH_NIBBLE counters[nibble * GROUP + item] = seen >> 4 * nibble & 15;
  barrier(CLK_LOCAL_MEM_FENCE);
  scan_counters(tile);
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH_ELEMENT {
    const uint to = counters[(tags[k] & 15) * GROUP + item] + (tags[k] >> 4);
    tile->values[to] = values[k];
    if (KEEPS_ORDER) tile->origins[to] = origins[k];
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
  for (uint digit = item; digit < radix; digit += GROUP) {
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
    EACH_ELEMENT {
      const uint i = k * GROUP + item;
      tile.values[i] = i < count ? (from + base)[i] : value_of(~(Bits)0);  // Filling stays last.
      if (KEEPS_ORDER) tile.origins[i] = i;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint half_shift = 0; half_shift < radix_bits; half_shift += 4)
      split(&tile, shift + half_shift);

    // While a run of one digit is stored, `next` counts from the start of the tile.
    for (uint i = item; i < count; i += GROUP) {
      const uint digit = digit_of(tile.values[i], shift);
      if (i == 0 || digit_of(tile.values[i - 1], shift) != digit) next[digit] -= i;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = item; i < count; i += GROUP) {
      const long place = next[digit_of(tile.values[i], shift)] + i;
      MOVE(tile.values[i], base + tile.origins[KEEPS_ORDER ? i : 0], place)
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = item; i < count; i += GROUP) {
      const uint digit = digit_of(tile.values[i], shift);
      if (i == count - 1 || digit_of(tile.values[i + 1], shift) != digit) next[digit] += i + 1;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
#endif
}
