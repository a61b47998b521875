// A warp's sums go through local memory, eight rows at a time, so that neighbouring lanes store
// neighbouring results. A product of little depth spends most of its time here.
#pragma once
#include "gemm/native/blocks.cl"
#include "runtime/warp.cl"

#define RESULTS_PITCH (WARP_COLUMNS + 8)
#define RESULTS_OF_WARP (8 * RESULTS_PITCH)
#define RESULTS_SIZE (GROUP / WARP * RESULTS_OF_WARP)
#define ROWS_AT_ONCE (WARP / WARP_COLUMNS)
#define EACH_ROW UNROLLED(int at = 0; at < 8; at += ROWS_AT_ONCE)

// Where a warp's results start, and how many exist from there on.
typedef struct {
  long row, column;
  int rows, columns;
} Region;

INLINE void store_sums(global Stored* c, global Value* partial, const NativeJob job, Factor alpha,
                       Factor beta, const Tile tile, const Region own, const Sums sums,
                       local Value* results) {
  const int lane = (uint)get_local_id(0) % WARP;
  const int first_row = lane / WARP_COLUMNS, column = lane % WARP_COLUMNS;
  const int rows = column < own.columns ? own.rows - first_row : 0;
  local const Value* from = results + first_row * RESULTS_PITCH + column;
  const long row = own.row + first_row;
  global Stored* result = c + job.offset + tile.batch * job.batch_stride + row * job.row_stride +
                          (own.column + column) * job.column_stride;
  global Value* share = partial + place_of_share(job, tile, row, own.column + column);

  UNROLLED(int top = 0; top < WARP_ROWS; top += 8) {
    EACH_SUM if (down == top / 16 && i / 2 == top / 8 % 2) {
      results[LANE_G * RESULTS_PITCH + COLUMN_OF(across, i)] =
          VALUE_OF(sums[down][across][0][i], sums[down][across][PARTS - 1][i]);
    }
    WARP_BARRIER();
    if (job.slices > 1) {
      EACH_ROW {
        if (top + at < rows) *share = from[at * RESULTS_PITCH];
        share += ROWS_AT_ONCE * job.b.lines;
      }
    } else if (!job.is_gram && beta.x == 0 && beta.y == 0) {
      EACH_ROW {
        if (top + at < rows) WRITE(result, times(from[at * RESULTS_PITCH], alpha));
        result += ROWS_AT_ONCE * job.row_stride;
      }
    } else {
      _Pragma("unroll 1") for (int at = 0; at < min(8, rows - top); at += ROWS_AT_ONCE) {
        store_sum(c, partial, job, alpha, beta, tile, row + top + at, own.column + column,
                  from[at * RESULTS_PITCH]);
      }
    }
    WARP_BARRIER();
  }
}
