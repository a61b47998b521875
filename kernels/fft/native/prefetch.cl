#pragma once
#include "fft/native/memory.cl"

// A compute unit that holds few work-groups would leave memory idle while they compute. So each
// group has a later one's input brought into the cache meanwhile.
INLINE void prefetch_share(global const T* input, Prefetch ahead) {
  const long first = ahead.first + get_group_id(0) * ahead.share;
  const int size = clamp(ahead.stop - first, 0L, ahead.share);
  KEEP_LOOP for (int at = get_local_id(0) * CACHE_LINE; at < size; at += GROUP_SIZE * CACHE_LINE)
      prefetch_line(input + first + at);
}
