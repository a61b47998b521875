// The argument of chain.cl. Both C++ and OpenCL C include this.
#pragma once
#include "fft/native/pass.h"

#ifdef __cplusplus
namespace gpucompute::detail::native {
#endif

typedef struct {
  PassArguments pass;
  long lines_in_chunk, groups_in_chunk;
} Link;

typedef struct {
  Link first, second;
  long chunks;
  long lead;       // Tickets that go to the first pass before the second gets any.
  long slots;      // Chunks that fit between the passes. Later ones take the place of earlier ones.
  long slot_size;  // In real numbers.
} ChainArguments;

// After the next ticket come two counters for each chunk: of each pass's finished work-groups.
enum { NEXT_TICKET, FINISHED_GROUPS = 32 };

#ifdef __cplusplus
}  // namespace gpucompute::detail::native
#endif
