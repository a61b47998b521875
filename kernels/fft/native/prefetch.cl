#pragma once
#include "fft/native/memory.cl"

// Work-groups start in the order of their ids.
INLINE uint group_number(const PassArguments* pass) {
  return pass->goes_backward ? get_num_groups(0) - 1 - get_group_id(0) : get_group_id(0);
}

// A compute unit that holds few work-groups would leave memory idle while they compute. So each
// group has a later one's input brought into the cache meanwhile.
INLINE void prefetch_share(global const T* input, const PassArguments* pass) {
  const Prefetch ahead = pass->prefetch;
  const long first = ahead.first + group_number(pass) * ahead.share;
  const int size = first < ahead.start ? 0 : clamp(ahead.stop - first, 0L, ahead.share);
  KEEP_LOOP for (int at = get_local_id(0) * CACHE_LINE; at < size; at += GROUP_SIZE * CACHE_LINE)
      prefetch_line(input + first + at);
}
