// The product on a GPU. It reads the operands where they lie, with no pass to scan or pack them.
#include "gemm/native/warp_results.cl"
#if USES_TENSOR_CORES
#include "gemm/native/matrix_step.cl"
#else
#define SPLITS 0
typedef uint Least;
#endif

#define KEEP_LOOP _Pragma("unroll 1")
#define WARP_ROW ((int)((uint)get_local_id(0) / WARP / (TILE_COLUMNS / WARP_COLUMNS) * WARP_ROWS))
#define WARP_COLUMN \
  ((int)((uint)get_local_id(0) / WARP % (TILE_COLUMNS / WARP_COLUMNS) * WARP_COLUMNS))

typedef struct {
  Source a, b;
  long depth;
  bool has_one_operand;  // On the diagonal of a Gram matrix, A's blocks serve as B's.
  bool conjugates_b, warp_is_needed;
} Work;

INLINE void multiply_blocks(Sums sums, const WarpLines lines, int depth, bool is_plain,
                            Least* least) {
#if USES_TENSOR_CORES
  KEEP_LOOP for (int k = 0; !is_plain && k < depth; k += STEP) multiply_step(sums, lines, k, least);
  KEEP_LOOP for (int k = 0; is_plain && k < depth; ++k) multiply_at_depth(sums, lines, k);
#else
  KEEP_LOOP for (int k = 0; k < depth; k += 4) {
    UNROLLED(int more = 0; more < 4; ++more) multiply_at_depth(sums, lines, k + more);
  }
#endif
}

// Each round fetches one pair of blocks and multiplies the pair of the round before.
INLINE void multiply_tile(Sums sums, local Value* stages, Work work, bool is_plain, Least* least) {
  int fetched = 0, stage = 0;  // The depth of the last blocks, and where the next ones go.
  KEEP_LOOP for (long unfetched = work.depth; unfetched > 0 || fetched > 0;
                 unfetched -= BLOCK_DEPTH) {
    AWAIT_FETCHES(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    local Value* next = stages + stage * STAGE_SIZE;
    stage ^= 1;
    local const Value* ready = stages + stage * STAGE_SIZE;
    const int ready_depth = work.warp_is_needed ? fetched : 0;

    Value waiting_a[A_MOVES], waiting_b[B_MOVES];
    fetched = min(unfetched, (long)BLOCK_DEPTH);
    const bool fetches_a = fetched > 0, fetches_b = fetches_a && !work.has_one_operand;
    if (fetches_a) fetch_block(next, waiting_a, A_BLOCK, &work.a, fetched);
    if (fetches_b) fetch_block(next + A_SIZE, waiting_b, B_BLOCK, &work.b, fetched);
    COMMIT_FETCHES();

    const WarpLines lines = {
        ready + place_in(A_BLOCK, WARP_ROW, 0),
        ready + (work.has_one_operand ? 0 : A_SIZE) + place_in(B_BLOCK, WARP_COLUMN, 0),
        work.conjugates_b};
    multiply_blocks(sums, lines, ready_depth, is_plain, least);
    if (fetches_a) publish_block(next, waiting_a, A_BLOCK, &work.a);
    if (fetches_b) publish_block(next + A_SIZE, waiting_b, B_BLOCK, &work.b);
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
  Work work = {.a = source_of(rows_of(a_buffer, job, tile), job.a, A_BLOCK, rows),
               .b = source_of(columns_of(b_buffer, job, tile), job.b, B_BLOCK, columns),
               .depth = tile.steps,
               .has_one_operand = is_on_diagonal && TILE_ROWS == TILE_COLUMNS &&
                                  A_RUNS_IN_DEPTH == B_RUNS_IN_DEPTH,
               .conjugates_b = job.a.is_conjugated != job.b.is_conjugated,
               .warp_is_needed = WARP_ROW < rows && WARP_COLUMN < columns && !warp_is_mirrored};

  Sums sums;
  Least least = UINT_MAX;
  clear(sums);
#if SPLITS
  local int needs_plain;
  if (get_local_id(0) == 0) needs_plain = false;
#endif
  multiply_tile(sums, values, work, false, &least);
#if SPLITS
  // Checking afterwards costs the least. A tile that fails starts again, with plain arithmetic.
  if (!was_split_well(sums, least)) atomic_or(&needs_plain, true);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (needs_plain) clear(sums);
  if (!needs_plain) work.depth = 0;
  multiply_tile(sums, values, work, true, &least);
#endif
  barrier(CLK_LOCAL_MEM_FENCE);

  put_sums(values + WARP_ROW * RESULTS_PITCH + WARP_COLUMN, sums, job.a.is_conjugated);
  barrier(CLK_LOCAL_MEM_FENCE);
  store_results(c, partial, job, alpha, beta, tile, values, rows, columns);
}
