// Two passes in one launch, so that the second finds its input in the L2 cache.
//
// The batch is cut into chunks of whole arrays. A work-group draws a ticket, which names a pass and
// some lines of a chunk. The first pass has a lead, after which the passes take turns. A group of
// the second waits until the first has finished its chunk, and a group of the first waits until its
// slot between the passes has been read.
//
// Both wait only for lower tickets, whose groups have started. The lowest ticket that is unfinished
// therefore never waits, whatever else shares the device. What OpenCL does not promise is that a
// group which has started goes on while another spins, so only some drivers get this kernel.
#include "fft/native/chain.h"
#include "fft/native/counters.cl"
#include "fft/native/pass_names.cl"

#include "fft/native/first_pass.cl"
#define PASS first
#include "fft/native/group_pass.cl"
enum { FIRST_LANES = LANES };
#undef PASS

#include "fft/native/second_pass.cl"
#define PASS second
#include "fft/native/group_pass.cl"
enum { SECOND_LANES = LANES };

typedef struct {
  uint is_second, chunk, group;
} Job;

// Past the lead, each chunk's worth of tickets is spread evenly between the passes.
INLINE Job job_of(const ChainArguments* chain, uint ticket) {
  const uint first = chain->first.groups_in_chunk, second = chain->second.groups_in_chunk;
  const uint past_lead = sub_sat(ticket, (uint)chain->lead);
  const uint rounds = past_lead / (first + second), rest = past_lead % (first + second);
  const uint before = (ulong)rest * second / (first + second);
  if (ticket >= chain->lead && (ulong)(rest + 1) * second / (first + second) > before)
    return (Job){1, rounds, before};
  const uint number = ticket - rounds * second - before;
  return (Job){0, number / first, number % first};
}

INLINE Lines lines_of(const Link* link, Job job, int lanes) {
  const long start = job.chunk * link->lines_in_chunk;
  return (Lines){start + job.group * lanes,
                 min(start + link->lines_in_chunk, link->pass.lines.stop)};
}

INLINE global uint* finished_groups(global uint* counters, uint chunk, uint is_second) {
  return counters + FINISHED_GROUPS + 2 * chunk + is_second;
}

INLINE void wait_until_ready(const ChainArguments* chain, global uint* counters, Job job) {
  if (job.is_second) {
    wait_for_count(finished_groups(counters, job.chunk, 0), chain->first.groups_in_chunk);
  } else if (REUSES_SLOTS && job.chunk >= chain->slots && job.chunk < chain->chunks) {
    wait_for_count(finished_groups(counters, job.chunk - chain->slots, 1),
                   chain->second.groups_in_chunk);
  }
}

// Both frames start with these.
#define CHAIN_PARAMETERS                                                               \
  global const T *input, global T *between, global T *output, global uint *counters,   \
      global const T2 *restrict first_tables, global const T2 *restrict second_tables, \
      const ChainArguments chain_given, const T2 first_scale, const T2 second_scale
#define CHAIN_ARGUMENTS                                                                    \
  input, between, output, counters, first_tables, second_tables, chain_given, first_scale, \
      second_scale

INLINE void run_a_job(CHAIN_PARAMETERS, local Complex* values, local Job* drawn,
                      struct Formulas* formulas, T2 turn_scale) {
  const ChainArguments chain = chain_given;
  if (get_local_id(0) == 0) {
    *drawn = job_of(&chain, atomic_inc(counters + NEXT_TICKET));
    wait_until_ready(&chain, counters, *drawn);
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

  const Job job = *drawn;
  if (job.chunk >= chain.chunks) return;  // The lead takes the first pass past the end.
  const uint slots = chain.slots;
  if (REUSES_SLOTS) between -= job.chunk / slots * slots * chain.slot_size;
  if (job.is_second) {
    const Line_of_second line = {values,       0,        &chain.second.pass, second_tables,
                                 second_scale, formulas, turn_scale};
    const Lines lines = lines_of(&chain.second, job, SECOND_LANES);
    read_lines_of_second(between, &line, lines);
    AWAIT_READS;
    // That frees the slot, and there are no writes to publish.
    if (REUSES_SLOTS && get_local_id(0) == 0) atomic_inc(finished_groups(counters, job.chunk, 1));
    finish_lines_of_second(output, &line, lines);
  } else {
    const Line_of_first line = {values,      0,        &chain.first.pass, first_tables,
                                first_scale, formulas, turn_scale};
    const Lines lines = lines_of(&chain.first, job, FIRST_LANES);
    read_lines_of_first(input, &line, lines);
    AWAIT_READS;
    finish_lines_of_first(between, &line, lines);
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (get_local_id(0) == 0) count_one(finished_groups(counters, job.chunk, 0));
  }
}
