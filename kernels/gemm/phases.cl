// On Hopper, warps of their own feed the others. They meet at barriers in local memory, which count
// both work-items and the copy engine's bytes.
#pragma once
#include "gemm/feeders.h"
#include "gemm/pipeline.cl"

// A place in a ring of stages, and how often the ring has been gone round.
typedef struct {
  uint stage, round;
} Turn;

static inline void advance(Turn* turn, uint stages) {
  if (++turn->stage == stages) turn->stage = 0, ++turn->round;
}

#if GENERATION == 90

// A barrier goes on to its next phase after so many arrivals, and all the bytes that they announce.
static inline void open_barrier(local ulong* barrier, uint arrivals) {
  asm volatile(HOPPER "mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(ADDRESS(barrier)),
               "r"(arrivals)
               : "memory");
}

// One feeder fills each stage, and each warp of the `workers` leaves it. A barrier must follow.
static inline void open_stages(local ulong* filled, local ulong* left, uint stages, uint workers) {
  if (get_local_id(0) < stages) {
    open_barrier(filled + get_local_id(0), 1);
    open_barrier(left + get_local_id(0), workers / 32);
    PUBLISH_FETCHES();
  }
}

static inline void arrive(local ulong* barrier) {
  asm volatile(HOPPER "mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(ADDRESS(barrier))
               : "memory");
}

static inline void announce(local ulong* barrier, uint bytes) {
  asm volatile(HOPPER
               "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(ADDRESS(barrier)),
               "r"(bytes)
               : "memory");
}

// Until that phase is over. It is the current one or the one before.
static inline void await_phase(local ulong* barrier, uint phase) {
  asm volatile(HOPPER
               "{.reg .pred over; again: mbarrier.try_wait.parity.shared::cta.b64 over, [%0], %1;"
               "@!over bra again;}" ::"r"(ADDRESS(barrier)),
               "r"(phase % 2)
               : "memory");
}

// Sends the FEEDERS after 256 `workers` off to do `feeding`. Of the 168 registers that each
// work-item starts with, they hand over all but `feeder_registers`. The workers would wait for ever
// for more than that leaves. The assembler holds all code that follows to the smaller number,
// unless the two ways never meet again.
#define SEND_OFF_FEEDERS(workers, worker_registers, feeder_registers, feeding)     \
  if (get_local_id(0) >= workers) {                                                \
    asm volatile(HOPPER "setmaxnreg.dec.sync.aligned.u32 " #feeder_registers ";"); \
    feeding;                                                                       \
    return;                                                                        \
  }                                                                                \
  asm volatile(HOPPER "setmaxnreg.inc.sync.aligned.u32 " #worker_registers ";")

#endif
