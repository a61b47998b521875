// A row times a matrix, on a CPU. Each element of the matrix is used once, so it is not copied.
#include "gemm/native/strips.cl"

#define BLOCK_DEPTH 1024
#define LINES_AT_ONCE 8  // Of the matrix. They share one load and one store of their sums.

INLINE Strip strip_product(const Strip x, const Strip y) {
  if (PARTS == 1) return (Strip){{x.halves[0] * y.halves[0], x.halves[1] * y.halves[1]}};
  return (Strip){{x.halves[0] * y.halves[0] - x.halves[1] * y.halves[1],
                  x.halves[0] * y.halves[1] + x.halves[1] * y.halves[0]}};
}

INLINE Real sum_of_lanes(const Vector vector) {
  Strip lanes = {{vector}};
  UNROLLED(int level = 0; level < 4; ++level) {
    const int gap = WIDTH / 2 >> level;
    UNROLLED(int i = 0; i < WIDTH / 2; ++i) if (i < gap) lanes.reals[i] += lanes.reals[i + gap];
  }
  return lanes.reals[0];
}

// For a matrix whose columns are the nearest in memory. Each gives a dot product.
INLINE void multiply_columns(Strip sums[], const Strip row[], Operand from, const NativeFactor b,
                             int columns, int depth) {
  for (int column = 0; column < columns; ++column, from = moved_by(from, b.line_stride)) {
    Strip sum = {{0, 0}};
    for (int k = 0; k < depth; k += STRIP_COLUMNS) {
      const Strip values =
          gather_strip(moved_by(from, k * b.depth_stride), b.depth_stride, depth - k);
      sum = strip_plus(sum, strip_product(row[k / STRIP_COLUMNS], values));
    }
    if (PARTS == 1) sum.halves[0] += sum.halves[1];
    UNROLLED(int part = 0; part < PARTS; ++part) {
      sums[column / STRIP_COLUMNS].reals[part * WIDTH + column % STRIP_COLUMNS] =
          sum_of_lanes(sum.halves[part]);
    }
  }
}

// For a matrix whose rows are the nearest. A multiple of each is added.
INLINE void multiply_rows(Strip sums[], const Strip row[], Operand from, const NativeFactor b,
                          int columns, int depth) {
  for (int first = 0; first < depth; first += LINES_AT_ONCE) {
    const int lines = min(depth - first, LINES_AT_ONCE);
    Strip factors[LINES_AT_ONCE];
    for (int i = 0; i < lines; ++i) {
      const Value x = element_of(row + (first + i) / STRIP_COLUMNS, (first + i) % STRIP_COLUMNS);
      factors[i] = (Strip){{(Vector)PART(x, 0), (Vector)PART(x, 1)}};
    }
    for (int column = 0; column < columns; column += STRIP_COLUMNS) {
      Operand at = moved_by(from, first * b.depth_stride + column * b.line_stride);
      Strip sum = {{0, 0}};
      for (int i = 0; i < lines; ++i, at = moved_by(at, b.depth_stride)) {
        const Strip values = gather_strip(at, b.line_stride, columns - column);
        sum = strip_plus(sum, strip_product(factors[i], values));
      }
      sums[column / STRIP_COLUMNS] = strip_plus(sums[column / STRIP_COLUMNS], sum);
    }
  }
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void product(global const uchar* a_buffer,
                                                                   global const uchar* b_buffer,
                                                                   RESULT_PARAMETERS) {
  Strip row[BLOCK_DEPTH / STRIP_COLUMNS];
  Strip block_sums[LONGEST_ROW / STRIP_COLUMNS], sums[LONGEST_ROW / STRIP_COLUMNS];
  const Tile tile = tile_of_group(job, unless);
  if (!tile.is_needed) return;
  const int columns = min(job.b.tile_lines, job.b.lines - tile.column);
  const int strips = (columns + STRIP_COLUMNS - 1) / STRIP_COLUMNS;
  const bool runs_in_depth = columns == 1 || abs(job.b.depth_stride) < abs(job.b.line_stride);
  const Operand a = rows_of(a_buffer, job, tile), b = columns_of(b_buffer, job, tile);

  // B is never conjugated here, as A conj(B) is conj(conj(A) B).
  for (long done = 0; done < tile.steps; done += BLOCK_DEPTH) {
    const int depth = min(tile.steps - done, (long)BLOCK_DEPTH);
    for (int k = 0; k < depth; k += STRIP_COLUMNS) {
      row[k / STRIP_COLUMNS] =
          conjugate_strip_if(job.a.is_conjugated != job.b.is_conjugated,
                             gather_strip(moved_by(a, (done + k) * job.a.depth_stride),
                                          job.a.depth_stride, depth - k));
    }
    for (int i = 0; i < strips; ++i) block_sums[i] = (Strip){{0, 0}};
    if (runs_in_depth) {
      multiply_columns(block_sums, row, moved_by(b, done * job.b.depth_stride), job.b, columns,
                       depth);
    } else {
      multiply_rows(block_sums, row, moved_by(b, done * job.b.depth_stride), job.b, columns, depth);
    }
    for (int i = 0; i < strips; ++i)
      sums[i] = done == 0 ? block_sums[i] : strip_plus(sums[i], block_sums[i]);
  }
  for (int column = 0; column < columns; ++column) {
    const Value sum = element_of(sums + column / STRIP_COLUMNS, column % STRIP_COLUMNS);
    store_sum(c, partial, job, alpha, beta, tile, 0, tile.column + column,
              conjugate_if(job.b.is_conjugated, sum));
  }
}
