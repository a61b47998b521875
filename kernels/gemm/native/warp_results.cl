// A tile's sums go through local memory, so that neighbouring work-items store neighbouring
// results. A product of little depth spends most of its time here.
#pragma once
#include "gemm/native/warp_sums.cl"

// Odd, for the mirror image of a Gram matrix, and such that the rows of a cell seldom share a bank.
#define RESULTS_PITCH ((TILE_COLUMNS | 8) + 1)
#define RESULTS_SIZE (TILE_ROWS * RESULTS_PITCH)

// `results` is at the warp's first. The sums were made with A as it is, and with B conjugated if
// either should be but not both.
INLINE void put_sums(local Value* results, const Sums sums, bool conjugates_a) {
  EACH_SUM {
    results[ROW_OF(down, i) * RESULTS_PITCH + COLUMN_OF(across, i)] = conjugate_if(
        conjugates_a, VALUE_OF(sums[down][across][0][i], sums[down][across][PARTS - 1][i]));
  }
}

// Shares out `rows` rows of at most `width` results.
#define EACH_ROW(row, rows, width)                                                         \
  _Pragma("unroll 2") for (int row = (uint)get_local_id(0) / ABREAST(width); row < (rows); \
                           row += GROUP / ABREAST(width))
#define FIRST_COLUMN(width) ((int)((uint)get_local_id(0) % ABREAST(width)))
#define EACH_LATER_COLUMN(later, width) \
  UNROLLED(int later = 0; later < (width); later += ABREAST(width))

// To rows that are contiguous, from `to` on.
INLINE void copy_rows(global Value* to, long row_stride, Real scale, local const Value* results,
                      int rows, int columns) {
  const int abreast = ABREAST(TILE_COLUMNS), at_once = GROUP / abreast;
  const int first_row = (uint)get_local_id(0) / abreast, first = FIRST_COLUMN(TILE_COLUMNS);
  to += first_row * row_stride + first;
  results += first_row * RESULTS_PITCH + first;
  KEEP_LOOP for (int left = rows - first_row; left > 0;
                 left -= 4 * at_once, results += 4 * at_once * RESULTS_PITCH) {
    UNROLLED(int row = 0; row < 4 * at_once; row += at_once, to += at_once * row_stride) {
      EACH_LATER_COLUMN(later, TILE_COLUMNS) {
        if (row < (first + later < columns ? left : 0))
          to[later] = results[row * RESULTS_PITCH + later] * scale;
      }
    }
  }
}

// Of a product that is no Gram matrix.
INLINE void store_rows(global Stored* c, const NativeJob job, Factor alpha, Factor beta,
                       const Tile tile, local const Value* results, int rows, int columns) {
  const int first_row = (uint)get_local_id(0) / ABREAST(TILE_COLUMNS);
  const int first = FIRST_COLUMN(TILE_COLUMNS);
  c += job.offset + tile.batch * job.batch_stride + (tile.row + first_row) * job.row_stride +
       (tile.column + first) * job.column_stride;
  EACH_ROW(row, rows, TILE_COLUMNS) {
    EACH_LATER_COLUMN(later, TILE_COLUMNS) {
      if (first + later < columns)
        update(c + later * job.column_stride, results[row * RESULTS_PITCH + first + later], alpha,
               beta);
    }
    c += GROUP / ABREAST(TILE_COLUMNS) * job.row_stride;
  }
}

// Of a Gram matrix: the tile's part of the upper half, or the mirror image of that.
INLINE void store_half(global Stored* c, const NativeJob job, Factor alpha, Factor beta,
                       const Tile tile, local const Value* results, int rows, int columns,
                       bool mirrors) {
  const bool is_hermitian = job.a.is_conjugated != job.b.is_conjugated;
  // The column at which the diagonal crosses the first row, or any that lies far enough left.
  const int diagonal = max(tile.row - tile.column, (long)-TILE_ROWS);
  c += job.offset + tile.batch * job.batch_stride +
       (mirrors ? tile.column : tile.row) * job.row_stride +
       (mirrors ? tile.row : tile.column) * job.column_stride;
  EACH_ROW(y, mirrors ? columns : rows, WARP) {
    _Pragma("unroll 1") for (int x = FIRST_COLUMN(WARP); x < (mirrors ? rows : columns);
                             x += WARP) {
      const int row = mirrors ? x : y, column = mirrors ? y : x, above = column - row - diagonal;
      if (above < 0 || (mirrors && above == 0)) continue;
      Value sum = conjugate_if(mirrors && is_hermitian, results[row * RESULTS_PITCH + column]);
      if (is_hermitian && above == 0) sum = VALUE_OF(PART(sum, 0), 0);
      update(c + y * job.row_stride + x * job.column_stride, sum, alpha, beta);
    }
  }
}

INLINE void store_results(global Stored* c, global Value* partial, const NativeJob job,
                          Factor alpha, Factor beta, const Tile tile, local const Value* results,
                          int rows, int columns) {
  const bool only_scales = alpha.y == 0 && beta.x == 0 && beta.y == 0;
  if (job.slices > 1) {
    copy_rows(partial + place_of_share(job, tile, tile.row, tile.column), job.b.lines, 1, results,
              rows, columns);
  } else if (job.is_gram) {
    store_half(c, job, alpha, beta, tile, results, rows, columns, false);
    store_half(c, job, alpha, beta, tile, results, rows, columns, true);
  } else if (!IS_HALF && only_scales && job.column_stride == 1) {
    copy_rows((global Value*)(c + job.offset + tile.batch * job.batch_stride +
                              tile.row * job.row_stride + tile.column),
              job.row_stride, alpha.x, results, rows, columns);
  } else {
    store_rows(c, job, alpha, beta, tile, results, rows, columns);
  }
}
