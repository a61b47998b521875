// A work-group's product of 128 x 256 results, with the next blocks of both operands on their way.
//   STAGES  blocks that local memory holds: at least 3 for wgmma, and otherwise 2
#pragma once
#include "gemm/wide/step.cl"
#ifndef STAGES
#define STAGES 3
#endif

#define ELEMENT_BYTES (IS_HALF ? 2 : 1)
#define BLOCK_DEPTH (BLOCK_BYTES / ELEMENT_BYTES)
#define STAGE ((WIDE_ROWS + WIDE_COLUMNS) * 8)  // In chunks.
// wgmma may still be reading the stage before the one in use.
#define AHEAD (STAGES - (GENERATION == 90 ? 2 : 1))

#define WIDE_KERNEL kernel __attribute__((reqd_work_group_size(WIDE_GROUP, 1, 1))) void
// wgmma swizzles by the address, so its first row must be the first of eight.
#define DECLARE_STAGES \
  local uint4 stages[STAGES * STAGE] __attribute__((aligned(GENERATION == 90 ? 1024 : 128)))

// A tile's part of A or B. The start and both distances are multiples of CHUNK_BYTES.
typedef struct {
  global const uchar* start;
  long row_bytes, block_bytes;  // From one to the next.
  int lines;
} WideOperand;

// The chunk is filled up with zeros.
INLINE void fetch_chunk(local uint4* to, global const uchar* from, int bytes) {
#if GENERATION == 0
  uchar chunk[CHUNK_BYTES] = {0};
  for (int i = 0; i < bytes; ++i) chunk[i] = from[i];
  *to = as_uint4(vload16(0, chunk));
#else
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(ADDRESS(to)), "l"(from),
               "r"(bytes)
               : "memory");
#endif
}

// `depth` is how much of the block exists.
INLINE void fetch_operand(local uint4* to, const WideOperand from, bool runs_in_depth, int rows,
                          int block, int depth, bool is_whole) {
  const int item = get_local_id(0), first = item / 8, chunk = item % 8;
  global const uchar* start =
      from.start + block * from.block_bytes + first * from.row_bytes + chunk * CHUNK_BYTES;
  UNROLLED(int row = 0; row < WIDE_COLUMNS; row += WIDE_GROUP / 8) {
    if (row >= rows) continue;
    // In memory, that is `down` rows further, and `along` elements along the row.
    const int down = runs_in_depth ? row : row % 64, along = row - down;
    const int height = runs_in_depth ? from.lines : depth,
              width = runs_in_depth ? depth : from.lines;
    const int bytes =
        clamp((width - along) * ELEMENT_BYTES - chunk * CHUNK_BYTES, 0, (int)CHUNK_BYTES);
    fetch_chunk(to + place_of(first, chunk) + row * 8,
                start + down * from.row_bytes + along * ELEMENT_BYTES,
                is_whole                ? CHUNK_BYTES
                : first + down < height ? bytes
                                        : 0);
  }
}

INLINE void fetch_block(local uint4* stages, const WideOperand a, const WideOperand b, int block,
                        long depth) {
  const int left = min(depth - (long)block * BLOCK_DEPTH, (long)BLOCK_DEPTH);
  local uint4* stage = stages + block % STAGES * STAGE;
  if (left == BLOCK_DEPTH && a.lines == WIDE_ROWS && b.lines == WIDE_COLUMNS) {
    fetch_operand(stage, a, A_RUNS_IN_DEPTH, WIDE_ROWS, block, left, true);
    fetch_operand(stage + WIDE_ROWS * 8, b, B_RUNS_IN_DEPTH, WIDE_COLUMNS, block, left, true);
  } else if (left > 0) {
    fetch_operand(stage, a, A_RUNS_IN_DEPTH, WIDE_ROWS, block, left, false);
    fetch_operand(stage + WIDE_ROWS * 8, b, B_RUNS_IN_DEPTH, WIDE_COLUMNS, block, left, false);
  }
  COMMIT_FETCHES();
}

INLINE void multiply_tile(Sum sums[SUMS], local uint4* stages, const WideOperand a,
                          const WideOperand b, long depth) {
  EACH_SUM(i, 1) sums[i] = 0;
  for (int block = 0; block < AHEAD; ++block) fetch_block(stages, a, b, block, depth);
  const int blocks = (depth + BLOCK_DEPTH - 1) / BLOCK_DEPTH;
  for (int block = 0; block < blocks; ++block) {
    AWAIT_FETCHES(AHEAD - 1);
    PUBLISH_FETCHES();
    barrier(CLK_LOCAL_MEM_FENCE);
    // Only wgmma runs on by itself while the copies are started.
    if (GENERATION != 90) fetch_block(stages, a, b, block + AHEAD, depth);
    local const uint4* stage = stages + block % STAGES * STAGE;
    BEGIN_PRODUCTS();
    UNROLLED(uint step = 0; step < STEPS; ++step)
    multiply_step(sums, stage, stage + WIDE_ROWS * 8, step);
    COMMIT_PRODUCTS();
    if (GENERATION == 90) fetch_block(stages, a, b, block + AHEAD, depth);
    AWAIT_PRODUCTS(1, );
  }
  AWAIT_PRODUCTS(0, ALL_SUMS(sums));
}

INLINE int lines_from(const NativeFactor factor, long line) {
  return min(factor.lines - line, factor.tile_lines);
}
