// Lets a work-group wait for others of its launch, on a driver whose capabilities allow it. One
// work-item calls these for its group, with a barrier between the call and the group's work. What
// the counted groups wrote before they counted, the waiting group can then read.
#pragma once
#include "fft/native/constants.cl"

#if HAS_PTX  // There, the fences of OpenCL reach no further than the work-group.

static inline void count_one(global uint* counter) {
  asm volatile("red.release.gpu.global.add.u32 [%0], 1;" ::"l"(counter) : "memory");
}

static inline void wait_for_count(global uint* counter, uint count) {
  uint seen;
  do {
    asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(seen) : "l"(counter) : "memory");
  } while (seen < count);
}

#else

static inline void count_one(global uint* counter) {
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  atomic_inc(counter);
}

static inline void wait_for_count(global uint* counter, uint count) {
  while (atomic_or(counter, 0) < count) continue;
  mem_fence(CLK_GLOBAL_MEM_FENCE);
}

#endif
