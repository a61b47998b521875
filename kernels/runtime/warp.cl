// A warp is 32 neighbouring work-items, or the whole of a smaller work-group.
//   HAS_PTX  1 if warps are the hardware's. Otherwise all of a work-group must make each call.
#pragma once
#ifndef HAS_PTX
#define HAS_PTX 0
#endif

// A barrier for local memory that only this warp uses.
#if HAS_PTX
#define WARP_BARRIER() asm volatile("bar.warp.sync 0xFFFFFFFF;" ::: "memory")
#else
#define WARP_BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#endif
