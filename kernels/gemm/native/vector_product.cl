// The product on a CPU. One work-item has a tile. It copies a block of each operand into the
// order in which it reads them, after Goto and van de Geijn (2008), and sums in vector registers.
//   WIDTH  reals in a vector: 2, 4, 8 or 16
#include "gemm/native/tiles.cl"
#ifndef WIDTH
#define WIDTH 8
#endif

#define BLOCK_DEPTH (sizeof(Value) > 8 ? 64 : 128)
#define STRIP_COLUMNS (2 * WIDTH / PARTS)
#define STRIPS (MOST_LINES / STRIP_COLUMNS)

typedef JOIN(REAL, WIDTH) Vector;

// Adjacent elements of a row: reals, or the real parts and then the imaginary ones.
typedef union {
  Vector halves[2];
  Real reals[2 * WIDTH];
} Strip;

#if IS_HALF
#define LOAD_VECTOR(nth, at) JOIN(vload_half, WIDTH)(nth, at)
#define STORE_VECTOR(vector, nth, at) JOIN(JOIN(vstore_half, WIDTH), _rte)(vector, nth, at)
#else
#define LOAD_VECTOR(nth, at) JOIN(vload, WIDTH)(nth, (global const Real*)(at))
#define STORE_VECTOR(vector, nth, at) JOIN(vstore, WIDTH)(vector, nth, (global Real*)(at))
#endif

INLINE Strip load_strip(global const Stored* at) {
  const Vector x = LOAD_VECTOR(0, at), y = LOAD_VECTOR(1, at);
  if (PARTS == 1) return (Strip){{x, y}};
  return (Strip){{(Vector)(x.even, y.even), (Vector)(x.odd, y.odd)}};
}

INLINE void store_strip(global Stored* at, const Strip strip) {
  Vector x = strip.halves[0], y = strip.halves[1];
  if (PARTS == 2) {
    x.even = strip.halves[0].lo, x.odd = strip.halves[1].lo;
    y.even = strip.halves[0].hi, y.odd = strip.halves[1].hi;
  }
  STORE_VECTOR(x, 0, at);
  STORE_VECTOR(y, 1, at);
}

INLINE Strip strip_times(const Strip strip, Factor factor) {
  const Vector x = strip.halves[0], y = strip.halves[1];
  if (PARTS == 1 || factor.y == 0) return (Strip){{x * factor.x, y * factor.x}};
  return (Strip){{x * factor.x - y * factor.y, y * factor.x + x * factor.y}};
}

INLINE Strip strip_plus(const Strip x, const Strip y) {
  return (Strip){{x.halves[0] + y.halves[0], x.halves[1] + y.halves[1]}};
}

// Rows past the last are zero, up to a whole STRIP_ROWS.
INLINE void copy_rows(Value to[MOST_LINES][BLOCK_DEPTH], global const Stored* from,
                      const NativeFactor a, int rows, int depth) {
  if (a.depth_stride == 1) {
    for (int row = 0; row < rows; ++row) {
      global const Stored* line = from + row * a.line_stride;
      int k = 0;
      for (; k + WIDTH / PARTS <= depth; k += WIDTH / PARTS)
        JOIN(vstore, WIDTH)(LOAD_VECTOR(0, line + k), 0, (Real*)(to[row] + k));
      for (; k < depth; ++k) to[row][k] = READ(line + k);
    }
  } else {
    for (int first = 0; first < depth; first += 8) {
      for (int row = 0; row < rows; ++row) {
        for (int k = first; k < min(first + 8, depth); ++k)
          to[row][k] = READ(from + row * a.line_stride + k * a.depth_stride);
      }
    }
  }
  for (int row = rows; row % STRIP_ROWS != 0; ++row) {
    for (int k = 0; k < depth; ++k) to[row][k] = 0;
  }
}

// Columns past the last repeat it. Their sums are never stored.
INLINE void copy_strip(Strip to[BLOCK_DEPTH], global const Stored* from, const NativeFactor b,
                       int columns, int depth, bool conjugates) {
  const bool is_dense = b.line_stride == 1 && columns >= STRIP_COLUMNS;
  for (int k = 0; k < depth; ++k, from += b.depth_stride) {
    Strip strip;
    if (is_dense) {
      strip = load_strip(from);
    } else {
      UNROLLED(int column = 0; column < STRIP_COLUMNS; ++column) {
        const Value value = READ(from + min(column, columns - 1) * b.line_stride);
        UNROLLED(int part = 0; part < PARTS; ++part) {
          strip.reals[part * WIDTH + column] = PART(value, part);
        }
      }
    }
    if (conjugates) strip.halves[1] = -strip.halves[1];
    to[k] = strip;
  }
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

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void product(global const Stored* a,
                                                                   global const Stored* b,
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
  a += start_in(job.a, tile, tile.row);
  b += start_in(job.b, tile, tile.column);
  for (long done = 0; done < tile.steps; done += BLOCK_DEPTH) {
    const int depth = min(tile.steps - done, (long)BLOCK_DEPTH);
    copy_rows(a_block, a + done * job.a.depth_stride, job.a, rows, depth);
    for (int column = 0; column < columns; column += STRIP_COLUMNS) {
      copy_strip(b_block, b + done * job.b.depth_stride + column * job.b.line_stride, job.b,
                 columns - column, depth, conjugates_b);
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
      Strip strip = sums[column / STRIP_COLUMNS][row];
      if (job.a.is_conjugated) strip.halves[1] = -strip.halves[1];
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
                  VALUE_OF(strip.reals[i], strip.reals[WIDTH + i]));
      }
    }
  }
}
