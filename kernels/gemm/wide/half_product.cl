// An f16 product whose operands go from where they lie straight to the tensor cores.
#define REAL float
#define PARTS 1
#define IS_HALF 1
#include "gemm/wide/wide_tile.cl"

INLINE WideOperand operand_of(global const half* matrix, const NativeFactor factor,
                              bool runs_in_depth, const Tile tile, long line) {
  const long row_stride = runs_in_depth ? factor.line_stride : factor.depth_stride;
  const WideOperand operand = {
      (global const uchar*)(matrix + start_in(factor, tile, line)), row_stride * ELEMENT_BYTES,
      runs_in_depth ? BLOCK_BYTES : row_stride * BLOCK_BYTES, lines_from(factor, line)};
  return operand;
}

WIDE_KERNEL product(global const Stored* a, global const Stored* b, RESULT_PARAMETERS) {
  DECLARE_STAGES;
  const Tile tile = tile_of_group(job, unless);
  const WideOperand rows = operand_of(a, job.a, A_RUNS_IN_DEPTH, tile, tile.row);
  const WideOperand columns = operand_of(b, job.b, B_RUNS_IN_DEPTH, tile, tile.column);
  Sum sums[SUMS];
  multiply_tile(sums, stages, rows, columns, tile.steps);
  barrier(CLK_LOCAL_MEM_FENCE);  // The stages are free after this.
  if (!tile.is_needed) return;

  const bool stores_pairs =
      rows.lines == WIDE_ROWS && columns.lines == WIDE_COLUMNS && job.slices == 1 && !job.is_gram &&
      job.column_stride == 1 &&
      ((size_t)(c + job.offset) / 2 | job.batch_stride | job.row_stride) % 2 == 0;
  if (stores_pairs) {
    c += job.offset + tile.batch * job.batch_stride + tile.row * job.row_stride + tile.column;
    EACH_SUM(i, 2) {
      global half* at = c + ROW_OF(i) * job.row_stride + COLUMN_OF(i);
      float2 pair = (float2)(sums[i], sums[i + 1]) * alpha.x;
      if (beta.x != 0) pair += vloada_half2(0, at) * beta.x;
      vstorea_half2_rte(pair, 0, at);
    }
  } else {
    // So many copies of `store_sum` would not be unrolled, and the sums would leave the registers.
    local float* own = (local float*)stages + get_local_id(0);
    UNROLLED(uint first = 0; first < SUMS; first += SUMS / 2) {
      UNROLLED(uint i = 0; i < SUMS / 2; ++i) own[i * WIDE_GROUP] = sums[first + i];
#pragma unroll 1
      for (uint i = 0; i < SUMS / 2; ++i) {
        store_sum(c, partial, job, alpha, beta, tile, tile.row + ROW_OF(first + i),
                  tile.column + COLUMN_OF(first + i), own[i * WIDE_GROUP]);
      }
    }
  }
}
