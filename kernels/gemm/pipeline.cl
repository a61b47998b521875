// Copies and matrix instructions that run while a work-item goes on, and how to wait for them.
//   GENERATION  90: wgmma, on Hopper. 80: mma.sync, from Ampere on. 0: any device.
#pragma once
#ifndef GENERATION
#define GENERATION 0
#endif

#define ADDRESS(pointer) ((uint)(size_t)(pointer))

#if GENERATION == 0
#define COMMIT_FETCHES()
#define AWAIT_FETCHES(pending)
#else
#define COMMIT_FETCHES() asm volatile("cp.async.commit_group;" ::: "memory")
#define AWAIT_FETCHES(pending) asm volatile("cp.async.wait_group %0;" ::"n"(pending) : "memory")
#endif

#if GENERATION == 90

// OpenCL C cannot target sm_90a. The library turns these comments into code in the PTX.
#define HOPPER "//@sm_90a "

// Operands of `asm`, for the sums from d[i] on.
#define EIGHT(kind, d, i)                                                                     \
  kind(d[i]), kind(d[i + 1]), kind(d[i + 2]), kind(d[i + 3]), kind(d[i + 4]), kind(d[i + 5]), \
      kind(d[i + 6]), kind(d[i + 7])
#define SIXTY_FOUR(kind, d, i)                                                              \
  EIGHT(kind, d, i), EIGHT(kind, d, i + 8), EIGHT(kind, d, i + 16), EIGHT(kind, d, i + 24), \
      EIGHT(kind, d, i + 32), EIGHT(kind, d, i + 40), EIGHT(kind, d, i + 48),               \
      EIGHT(kind, d, i + 56)

#define PUBLISH_FETCHES() asm volatile(HOPPER "fence.proxy.async.shared::cta;" ::: "memory")
#define BEGIN_PRODUCTS() asm volatile(HOPPER "wgmma.fence.sync.aligned;" ::: "memory")
#define COMMIT_PRODUCTS() asm volatile(HOPPER "wgmma.commit_group.sync.aligned;" ::: "memory")
// `sums` are the operands that may be read afterwards.
#define AWAIT_PRODUCTS(pending, sums) \
  asm volatile(HOPPER "wgmma.wait_group.sync.aligned " #pending ";" : sums::"memory")

// The compiler moves arithmetic down to where it is needed. This has it done by here.
#define SETTLE(...) asm volatile("" : __VA_ARGS__)

#else

#define PUBLISH_FETCHES()
#define BEGIN_PRODUCTS()
#define COMMIT_PRODUCTS()
#define AWAIT_PRODUCTS(pending, sums)
#define SETTLE(...)

#endif

// Lanes 8 j to 8 j + 7 each name a row of the matrix that arrives in `into`[j].
#define LOAD_MATRICES(modifier, into, row)                                                 \
  asm volatile("ldmatrix.sync.aligned.m8n8.x4" modifier ".shared.b16 {%0,%1,%2,%3}, [%4];" \
               : "=r"(into[0]), "=r"(into[1]), "=r"(into[2]), "=r"(into[3])                \
               : "r"(ADDRESS(row))                                                         \
               : "memory")
