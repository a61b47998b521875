// The product on a GPU. It reads the operands where they lie, with no pass to scan or pack them.
//   USES_TENSOR_CORES  0 for plain arithmetic
#include "gemm/native/warp_results.cl"
#ifndef USES_TENSOR_CORES
#define USES_TENSOR_CORES 1
#endif
#if USES_TENSOR_CORES
#include "gemm/native/matrix_step.cl"
#endif

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void product(global const uchar* a_buffer,
                                                                       global const uchar* b_buffer,
                                                                       RESULT_PARAMETERS) {
  local Value blocks[BLOCKS_SIZE > RESULTS_SIZE ? BLOCKS_SIZE : RESULTS_SIZE];
  local Value *a_block = blocks, *b_block = blocks + BLOCK_SIZE(TILE_ROWS, A_RUNS_IN_DEPTH);
  const Tile tile = tile_of_group(job, unless);
  const int rows = min(job.a.lines - tile.row, (long)TILE_ROWS);
  const int columns = min(job.b.lines - tile.column, (long)TILE_COLUMNS);
  Operand a = rows_of(a_buffer, job, tile), b = columns_of(b_buffer, job, tile);

  const int warp = get_local_id(0) / WARP;
  const int warp_row = warp / (TILE_COLUMNS / WARP_COLUMNS) * WARP_ROWS;
  const int warp_column = warp % (TILE_COLUMNS / WARP_COLUMNS) * WARP_COLUMNS;
  const bool warp_is_needed =
      tile.is_needed && warp_row < rows && warp_column < columns &&
      !(job.is_gram && tile.column + warp_column + WARP_COLUMNS <= tile.row + warp_row);
  local const Value* warp_a = a_block + place_in(A_BLOCK, warp_row, 0);
  local const Value* warp_b = b_block + place_in(B_BLOCK, warp_column, 0);

#if USES_TENSOR_CORES && SPLITS
  local int plain_block;  // The latest that has a value which cannot be split.
  if (get_local_id(0) == 0) plain_block = -1;
#endif
  Sums sums;
  EACH_SUM UNROLLED(int part = 0; part < PARTS; ++part) sums[down][across][part][i] = 0;
  Value next_a[MOVES(TILE_ROWS)], next_b[MOVES(TILE_COLUMNS)];
#define FETCH(left)                                                           \
  fetch_block(next_a, A_BLOCK, a, job.a, rows, min(left, (long)BLOCK_DEPTH)); \
  fetch_block(next_b, B_BLOCK, b, job.b, columns, min(left, (long)BLOCK_DEPTH))
  FETCH(tile.steps);

  int block = 0;
  for (long left = tile.steps; left > 0; left -= BLOCK_DEPTH, ++block) {
    barrier(CLK_LOCAL_MEM_FENCE);
    publish_block(a_block, A_BLOCK, next_a, job.a.is_conjugated);
    publish_block(b_block, B_BLOCK, next_b, job.b.is_conjugated);
#if USES_TENSOR_CORES && SPLITS
    if (!(can_split(next_a, A_BLOCK) && can_split(next_b, B_BLOCK)))
      atomic_max(&plain_block, block);
#endif
    barrier(CLK_LOCAL_MEM_FENCE);
    // The next block is on its way while this one is multiplied.
    a = moved_by(a, BLOCK_DEPTH * job.a.depth_stride);
    b = moved_by(b, BLOCK_DEPTH * job.b.depth_stride);
    FETCH(max(left - BLOCK_DEPTH, 0L));

    const int depth = warp_is_needed ? min(left, (long)BLOCK_DEPTH) : 0;
#if !USES_TENSOR_CORES
    _Pragma("unroll 4") for (int k = 0; k < (depth + 3) / 4 * 4; ++k) {
      multiply_at_depth(sums, warp_a, warp_b, k);
    }
#else
#if SPLITS
    const bool is_plain = plain_block == block;
    _Pragma("unroll 1") for (int k = 0; is_plain && k < depth; ++k) {
      multiply_at_depth(sums, warp_a, warp_b, k);
    }
#else
    const bool is_plain = false;
#endif
    for (int k = 0; !is_plain && k < depth; k += STEP) multiply_step(sums, warp_a, warp_b, k);
#endif
  }

  barrier(CLK_LOCAL_MEM_FENCE);
  const Region own = {tile.row + warp_row, tile.column + warp_column,
                      warp_is_needed ? rows - warp_row : 0, columns - warp_column};
  store_sums(c, partial, job, alpha, beta, tile, own, sums, blocks + warp * RESULTS_OF_WARP);
}
