// The product on a CPU. One work-item has a tile. It copies a block of each operand into the
// order in which it reads them, after Goto and van de Geijn (2008), and sums in vector registers.
#include "gemm/native/strips.cl"

#define BLOCK_DEPTH (sizeof(Value) > 8 ? 64 : 128)
#define STRIPS (MOST_LINES / STRIP_COLUMNS)

// Rows past the last are zero, up to a whole STRIP_ROWS.
INLINE void copy_rows(Value to[MOST_LINES][BLOCK_DEPTH], Operand from, const NativeFactor a,
                      int rows, int depth) {
  if (from.kind == WIDE && a.depth_stride == 1) {
    for (int row = 0; row < rows; ++row) {
      global const Stored* line = (global const Stored*)from.at + row * a.line_stride;
      int k = 0;
      for (; k + WIDTH / PARTS <= depth; k += WIDTH / PARTS)
        JOIN(vstore, WIDTH)(LOAD_VECTOR(0, line + k), 0, (Real*)(to[row] + k));
      for (; k < depth; ++k) to[row][k] = READ(line + k);
    }
  } else {
    for (int first = 0; first < depth; first += 8) {
      for (int row = 0; row < rows; ++row) {
        for (int k = first; k < min(first + 8, depth); ++k)
          to[row][k] = value_at(from, row * a.line_stride + k * a.depth_stride);
      }
    }
  }
  for (int row = rows; row % STRIP_ROWS != 0; ++row) {
    for (int k = 0; k < depth; ++k) to[row][k] = 0;
  }
}

INLINE void copy_strip(Strip to[BLOCK_DEPTH], Operand from, const NativeFactor b, int columns,
                       int depth, bool conjugates) {
  for (int k = 0; k < depth; ++k, from = moved_by(from, b.depth_stride))
    to[k] = conjugate_strip_if(conjugates, gather_strip(from, b.line_stride, columns));
}

// Each block is summed from zero, which also keeps the error of a deep product small.
INLINE void multiply_strip(Strip sums[STRIP_ROWS], const Value rows[STRIP_ROWS][BLOCK_DEPTH],
                           const Strip columns[BLOCK_DEPTH], int depth, bool is_first) {
  Vector x[STRIP_ROWS], y[STRIP_ROWS];
  UNROLLED(int row = 0; row < STRIP_ROWS; ++row) x[row] = y[row] = 0;
  for (int k = 0; k < depth; ++k) {
    const Vector u = columns[k].halves[0], v = columns[k].halves[1];
    UNROLLED(int row = 0; row < STRIP_ROWS; ++row) {
      const Real* parts = (const Real*)(rows[row] + k);
      x[row] += parts[0] * u;
      y[row] += parts[0] * v;
      if (PARTS == 1) continue;
      x[row] -= parts[1] * v;
      y[row] += parts[1] * u;
    }
  }
  UNROLLED(int row = 0; row < STRIP_ROWS; ++row) {
    const Strip block = {{x[row], y[row]}};
    sums[row] = is_first ? block : strip_plus(sums[row], block);
  }
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void product(global const uchar* a_buffer,
                                                                   global const uchar* b_buffer,
                                                                   RESULT_PARAMETERS) {
  Value a_block[MOST_LINES][BLOCK_DEPTH];
  Strip b_block[BLOCK_DEPTH], sums[STRIPS][MOST_LINES];
  const Tile tile = tile_of_group(job, unless);
  if (!tile.is_needed) return;
  const int rows = min(job.a.tile_lines, job.a.lines - tile.row);
  const int columns = min(job.b.tile_lines, job.b.lines - tile.column);
  // Of a strip, the rows that reach the upper half.
#define NEEDED_ROWS(column) \
  (job.is_gram ? clamp(tile.column + (column) + STRIP_COLUMNS - tile.row, 0L, (long)rows) : rows)

  // A is never conjugated here, as conj(A) B is conj(A conj(B)).
  const bool conjugates_b = job.a.is_conjugated != job.b.is_conjugated;
  const Operand a = rows_of(a_buffer, job, tile), b = columns_of(b_buffer, job, tile);
  for (long done = 0; done < tile.steps; done += BLOCK_DEPTH) {
    const int depth = min(tile.steps - done, (long)BLOCK_DEPTH);
    copy_rows(a_block, moved_by(a, done * job.a.depth_stride), job.a, rows, depth);
    for (int column = 0; column < columns; column += STRIP_COLUMNS) {
      copy_strip(b_block, moved_by(b, done * job.b.depth_stride + column * job.b.line_stride),
                 job.b, columns - column, depth, conjugates_b);
      const int needed = NEEDED_ROWS(column);
      for (int row = 0; row < needed; row += STRIP_ROWS)
        multiply_strip(sums[column / STRIP_COLUMNS] + row, a_block + row, b_block, depth,
                       done == 0);
    }
  }

  const bool stores_strips = job.slices == 1 && job.column_stride == 1 && !job.is_gram;
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; column += STRIP_COLUMNS) {
      if (row >= NEEDED_ROWS(column)) continue;
      Strip strip = conjugate_strip_if(job.a.is_conjugated, sums[column / STRIP_COLUMNS][row]);
      if (stores_strips && column + STRIP_COLUMNS <= columns) {
        global Stored* at = c + job.offset + tile.batch * job.batch_stride +
                            (tile.row + row) * job.row_stride + tile.column + column;
        strip = strip_times(strip, alpha);
        if (beta.x != 0 || beta.y != 0)
          strip = strip_plus(strip, strip_times(load_strip(at), beta));
        store_strip(at, strip);
        continue;
      }
      for (int i = 0; i < min((int)STRIP_COLUMNS, columns - column); ++i) {
        store_sum(c, partial, job, alpha, beta, tile, tile.row + row, tile.column + column + i,
                  element_of(&strip, i));
      }
    }
  }
}
