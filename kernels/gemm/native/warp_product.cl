// The product on a GPU. It reads the operands where they lie, with no pass to scan or pack them.
#include "gemm/native/warp_results.cl"
#if USES_TENSOR_CORES
#include "gemm/native/matrix_step.cl"
#else
#define SPLITS 0
typedef uint Least;
#endif

#define WARP_ROW ((int)((uint)get_local_id(0) / WARP / (TILE_COLUMNS / WARP_COLUMNS) * WARP_ROWS))
#define WARP_COLUMN \
  ((int)((uint)get_local_id(0) / WARP % (TILE_COLUMNS / WARP_COLUMNS) * WARP_COLUMNS))

typedef struct {
  Source a, b;
  WarpLines lines;  // In the stage that the sources do not fill.
  int to_other_stage, conjugates_b, warp_is_needed;
  int has_one_operand;  // On the diagonal of a Gram matrix, A's blocks serve as B's.
} Work;

INLINE void multiply_blocks(Sums sums, const Work* work, int depth, bool is_plain, Least* least) {
  WarpLines lines = work->lines;
  if (!work->warp_is_needed) return;
#if USES_TENSOR_CORES
  KEEP_LOOP for (; !is_plain && depth > 0; depth -= STEP, lines = deeper(lines, STEP))
      multiply_step(sums, lines, work->conjugates_b, least);
  KEEP_LOOP for (int k = 0; is_plain && k < depth; ++k)
      multiply_at_depth(sums, lines, work->conjugates_b, k);
#else
  KEEP_LOOP for (; depth > 0; depth -= 4, lines = deeper(lines, 4)) {
    UNROLLED(int k = 0; k < 4; ++k) multiply_at_depth(sums, lines, work->conjugates_b, k);
  }
#endif
}

INLINE void go_on(Work* work, long blocks) {
  skip_blocks(&work->a, A_BLOCK, blocks);
  skip_blocks(&work->b, B_BLOCK, blocks);
}

INLINE void swap_stages(Work* work) {
  work->a.to += work->to_other_stage;
  work->b.to += work->to_other_stage;
  work->to_other_stage = -work->to_other_stage;
  work->lines.a += work->to_other_stage;
  work->lines.b += work->to_other_stage;
}

// Each round fetches one pair of blocks and multiplies the pair of the round before.
INLINE void multiply_tile(Sums sums, Work* work, int depth, bool is_plain, Least* least) {
  KEEP_LOOP for (int ready = 0; depth > 0 || ready > 0; depth -= BLOCK_DEPTH) {
    Value waiting_a[A_MOVES], waiting_b[B_MOVES];
    const int next = min(depth, BLOCK_DEPTH);
    const bool fetches_a = next > 0, fetches_b = fetches_a && !work->has_one_operand;
    if (fetches_a) fetch_block(waiting_a, A_BLOCK, &work->a, next);
    if (fetches_b) fetch_block(waiting_b, B_BLOCK, &work->b, next);
    COMMIT_FETCHES();
    multiply_blocks(sums, work, ready, is_plain, least);
    if (fetches_a) publish_block(waiting_a, A_BLOCK, &work->a);
    if (fetches_b) publish_block(waiting_b, B_BLOCK, &work->b);
    AWAIT_FETCHES(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    ready = next;
    go_on(work, 1);
    swap_stages(work);
  }
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void product(global const uchar* a_buffer,
                                                                       global const uchar* b_buffer,
                                                                       RESULT_PARAMETERS) {
  local Value values[2 * STAGE_SIZE > RESULTS_SIZE ? 2 * STAGE_SIZE : RESULTS_SIZE];
  const Tile tile = tile_of_group(job, unless);
  // PoCL miscompiles barriers under a condition, so there what is not needed loops no times
  // instead.
  if (GENERATION != 0 && !tile.is_needed) return;
  const int rows = tile.is_needed ? min(job.a.lines - tile.row, (long)TILE_ROWS) : 0;
  const int columns = min(job.b.lines - tile.column, (long)TILE_COLUMNS);
  const bool is_on_diagonal = job.is_gram && tile.row == tile.column;
  const bool warp_is_mirrored =
      job.is_gram && tile.column + WARP_COLUMN + WARP_COLUMNS <= tile.row + WARP_ROW;
  const bool has_one_operand =
      is_on_diagonal && TILE_ROWS == TILE_COLUMNS && A_RUNS_IN_DEPTH == B_RUNS_IN_DEPTH;
  local Value* other_stage = values + STAGE_SIZE;
  Work work = {
      .a = source_of(rows_of(a_buffer, job, tile), job.a, A_BLOCK, rows, values),
      .b = source_of(columns_of(b_buffer, job, tile), job.b, B_BLOCK, columns, values + A_SIZE),
      .lines = lines_at(
          other_stage + place_in(A_BLOCK, WARP_ROW, 0),
          other_stage + (has_one_operand ? 0 : A_SIZE) + place_in(B_BLOCK, WARP_COLUMN, 0)),
      .to_other_stage = BYTES(STAGE_SIZE),
      .conjugates_b = job.a.is_conjugated != job.b.is_conjugated,
      .warp_is_needed = WARP_ROW < rows && WARP_COLUMN < columns && !warp_is_mirrored,
      .has_one_operand = has_one_operand};

  Sums sums;
  Least least = UINT_MAX;
  clear(sums);
#if SPLITS
  local int needs_plain;
  if (get_local_id(0) == 0) needs_plain = false;
#endif
  multiply_tile(sums, &work, tile.steps, false, &least);
#if SPLITS
  // Checking afterwards costs the least. A tile that fails starts again, with plain arithmetic.
  if (!was_split_well(sums, least)) atomic_or(&needs_plain, true);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (needs_plain) {
    clear(sums);
    go_on(&work, -(DIVIDE_UP((int)tile.steps, BLOCK_DEPTH) + 1));
  }
  multiply_tile(sums, &work, needs_plain ? tile.steps : 0, true, &least);
#endif

  put_sums(values + WARP_ROW * RESULTS_PITCH + WARP_COLUMN, sums, job.a.is_conjugated);
  barrier(CLK_LOCAL_MEM_FENCE);
  store_results(c, partial, job, alpha, beta, tile, values, rows, columns);
}
