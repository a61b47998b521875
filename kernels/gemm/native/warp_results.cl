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

// The work-items store so many rows, by so many columns, at a time.
#define ROW_STEP (GROUP / COLUMN_STEP)
#define COLUMN_STEP ABREAST(TILE_COLUMNS)
#define FIRST_ROW ((int)((uint)get_local_id(0) / COLUMN_STEP))
#define FIRST_COLUMN ((int)((uint)get_local_id(0) % COLUMN_STEP))

// To rows that are contiguous, from `start` on. They hold values, or with `rounds` f16.
INLINE void copy_rows(global void* start, bool rounds, long row_stride, Real scale,
                      local const Value* results, int rows, int columns) {
  const int bytes = rounds ? sizeof(Stored) : sizeof(Value);
  global uchar* to = (global uchar*)start + (FIRST_ROW * row_stride + FIRST_COLUMN) * bytes;
  results += FIRST_ROW * RESULTS_PITCH + FIRST_COLUMN;
  KEEP_LOOP for (int left = rows - FIRST_ROW; left > 0;
                 left -= 4 * ROW_STEP, results += 4 * ROW_STEP * RESULTS_PITCH) {
    UNROLLED(int row = 0; row < 4 * ROW_STEP;
             row += ROW_STEP, to += ROW_STEP * row_stride * bytes) {
      UNROLLED(int later = 0; later < TILE_COLUMNS; later += COLUMN_STEP) {
        if (row >= (FIRST_COLUMN + later < columns ? left : 0)) continue;
        const Value value = results[row * RESULTS_PITCH + later] * scale;
        if (rounds) {
          WRITE((global Stored*)to + later, value);
        } else {
          ((global Value*)to)[later] = value;
        }
      }
    }
  }
}

// A work-item's results in one column of C.
typedef struct {
  global Stored* to;
  local const Value* from;
  long to_step;
  int from_step, count;
  int conjugates, ends_on_real;  // In a Hermitian matrix.
} Column;

// A load cannot pass a store, so this many old values are on their way before any is replaced.
#define AT_ONCE 8
#define EACH_AT_ONCE UNROLLED(int i = 0; i < AT_ONCE; ++i)

INLINE void store_column(Column own, Factor alpha, Factor beta) {
  KEEP_LOOP for (; own.count > 0; own.count -= AT_ONCE, own.to += AT_ONCE * own.to_step,
                                  own.from += AT_ONCE * own.from_step) {
    // No branch surrounds a load: one past the end reads the first again.
    Value values[AT_ONCE];
    EACH_AT_ONCE {
      Value sum = conjugate_if(own.conjugates, own.from[i < own.count ? i * own.from_step : 0]);
      if (own.ends_on_real && i == own.count - 1) sum = VALUE_OF(PART(sum, 0), 0);
      values[i] = times(sum, alpha);
    }
    if (beta.x != 0 || beta.y != 0)
      EACH_AT_ONCE values[i] += times(READ(own.to + (i < own.count ? i * own.to_step : 0)), beta);
    EACH_AT_ONCE if (i < own.count) WRITE(own.to + i * own.to_step, values[i]);
  }
}

// Of a Gram matrix, it stores the tile's part of the upper half, and then the mirror image of that.
// Each column is taken toward the diagonal, so that neighbouring work-items stay in one row.
INLINE void store_columns(global Stored* c, const NativeJob job, Factor alpha, Factor beta,
                          const Tile tile, local const Value* results, int rows, int columns) {
  const bool is_hermitian = PARTS == 2 && job.is_gram && job.a.is_conjugated != job.b.is_conjugated;
  // The column at which the diagonal crosses the first row, or any that lies far enough left.
  const int diagonal = job.is_gram ? max(tile.row - tile.column, (long)-TILE_ROWS) : -TILE_ROWS;
  c += job.offset + tile.batch * job.batch_stride;
  KEEP_LOOP for (int mirrors = 0; mirrors <= job.is_gram; ++mirrors) {
    const int y = mirrors ? columns - 1 - FIRST_ROW : FIRST_ROW;
    KEEP_LOOP for (int x = FIRST_COLUMN; x < (mirrors ? rows : columns); x += COLUMN_STEP) {
      const int row = mirrors ? x : y, column = mirrors ? y : x, above = column - row - diagonal;
      const int span = mirrors ? min(y + 1, above) : min(rows - y, above + 1);  // In rows of C.
      const Column own = {
          .to = c + ((mirrors ? tile.column : tile.row) + y) * job.row_stride +
                ((mirrors ? tile.row : tile.column) + x) * job.column_stride,
          .from = results + row * RESULTS_PITCH + column,
          .to_step = (mirrors ? -ROW_STEP : ROW_STEP) * job.row_stride,
          .from_step = mirrors ? -ROW_STEP : ROW_STEP * RESULTS_PITCH,
          .count = DIVIDE_UP(span, ROW_STEP),
          .conjugates = is_hermitian && mirrors,
          .ends_on_real = is_hermitian && !mirrors && above % ROW_STEP == 0 && y + above < rows};
      store_column(own, alpha, beta);
    }
  }
}

INLINE void store_results(global Stored* c, global Value* partial, const NativeJob job,
                          Factor alpha, Factor beta, const Tile tile, local const Value* results,
                          int rows, int columns) {
  const bool only_scales = alpha.y == 0 && beta.x == 0 && beta.y == 0;
  if (job.slices > 1) {
    copy_rows(partial + place_of_share(job, tile, tile.row, tile.column), false, job.b.lines, 1,
              results, rows, columns);
  } else if (!job.is_gram && only_scales && job.column_stride == 1) {
    copy_rows(
        c + job.offset + tile.batch * job.batch_stride + tile.row * job.row_stride + tile.column,
        IS_HALF, job.row_stride, alpha.x, results, rows, columns);
  } else {
    store_columns(c, job, alpha, beta, tile, results, rows, columns);
  }
}
