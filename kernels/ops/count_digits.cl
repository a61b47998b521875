// Counts each digit in each stretch of long rows, into [row][search][digit][stretch].
//   GROUP     the work-group size
//   SEARCHES  1 for a sort. A selection has one search for each place, which counts only the keys
//             whose higher digits are those that it has found.
#include "ops/atomics.cl"
#include "ops/order.cl"
#ifndef GROUP
#define GROUP 256
#define SEARCHES selected_places
#endif
#define IN_FLIGHT 8
#define EACH_SEARCH _Pragma("unroll") for (int search = 0; search < SEARCHES; ++search)

// Searches that have found the same digits share the counts of the first. SEARCHES for none.
INLINE int first_with(const Bits prefixes[SEARCHES], Bits prefix) {
  int first = SEARCHES;
  EACH_SEARCH if (first == SEARCHES && prefixes[search] == prefix) first = search;
  return first;
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void count_digits(
    global uint* counts, global const Bits* values, global const Bits* found, const RadixJob job) {
  const uint item = get_local_id(0), shift = job.shift;
  const long row = get_group_id(0) / job.stretches, stretch = get_group_id(0) % job.stretches;
  const uint size = min(job.stretch, job.length - stretch * job.stretch);
  values += job.offset + row * job.length + stretch * job.stretch;

  const Bits higher_digits = SEARCHES == 1 ? 0 : ~0UL << shift << radix_bits;
  Bits prefixes[SEARCHES];
  EACH_SEARCH prefixes[search] = higher_digits ? found[row * SEARCHES + search] : 0;

  local uint bins[SEARCHES * radix];
  for (uint bin = item; bin < SEARCHES * radix; bin += GROUP) bins[bin] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint first = item; first < size; first += IN_FLIGHT * GROUP) {
    Bits loaded[IN_FLIGHT];
#pragma unroll
    for (int k = 0; k < IN_FLIGHT; ++k) loaded[k] = values[min(first + k * GROUP, size - 1)];
#pragma unroll
    for (int k = 0; k < IN_FLIGHT; ++k) {
      const int search = first_with(prefixes, key_of(loaded[k]) & higher_digits);
      if (first + k * GROUP < size && search < SEARCHES)
        COUNT_ONE(bins + search * radix + digit_of(loaded[k], shift));
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH_SEARCH {
    local const uint* own = bins + first_with(prefixes, prefixes[search]) * radix;
    for (uint digit = item; digit < radix; digit += GROUP)
      counts[((row * SEARCHES + search) * radix + digit) * job.stretches + stretch] = own[digit];
  }
}
