// A row times a matrix, on a CPU. Each element of the matrix is used once, so it is not copied.
// A core reads memory fastest in several streams, so the matrix's lines are cut into runs, and one
// line of each run is read at a time.
#include "gemm/native/strips.cl"

#define RUNS 8
// Each block is summed from zero. A column's sum is spread over lanes, and so may be deeper.
#define BLOCK_OF_COLUMNS 4096
#define BLOCK_OF_ROWS (128 * RUNS)
#define EACH_RUN UNROLLED(int run = 0; run < RUNS; ++run)

INLINE Strip plus_product(const Strip sum, const Strip x, const Strip y) {
  const Vector a = x.halves[0], b = x.halves[1], c = y.halves[0], d = y.halves[1];
  if (PARTS == 1) return (Strip){{sum.halves[0] + a * c, sum.halves[1] + b * d}};
  return (Strip){{sum.halves[0] + a * c - b * d, sum.halves[1] + a * d + b * c}};
}

#define SUM_OF_2(vector) ((vector).lo + (vector).hi)
#define SUM_OF_4(vector) SUM_OF_2(SUM_OF_2(vector))
#define SUM_OF_8(vector) SUM_OF_4(SUM_OF_2(vector))
#define SUM_OF_16(vector) SUM_OF_8(SUM_OF_2(vector))
INLINE Real sum_of_lanes(const Vector vector) { return JOIN(SUM_OF_, WIDTH)(vector); }

// How many of a line's `count` elements lie in strips that are loaded whole. Only that loop is
// unrolled, as the rest would take PoCL seconds to compile.
INLINE int in_whole_strips(const Operand from, long stride, int count) {
  return from.kind == WIDE && stride == 1 ? count - count % STRIP_COLUMNS : 0;
}

// For a matrix whose columns are the nearest in memory. Each gives a dot product. Short ones are
// faster in order, so a single turn takes them all.
INLINE void multiply_columns(Strip sums[], const Strip row[], const Operand from,
                             const NativeFactor b, int columns, int depth) {
  const bool is_long = depth * sizeof(Stored) >= LONG_COLUMN;
  const int whole = is_long ? in_whole_strips(from, b.depth_stride, depth) : 0;
  const int turns = whole > 0 ? DIVIDE_UP(columns, RUNS) : 1;
  for (int turn = 0; turn < turns; ++turn) {
    Strip dots[RUNS];
    EACH_RUN dots[run] = (Strip){{0, 0}};
    for (int k = 0; k < whole; k += STRIP_COLUMNS) {
      EACH_RUN {  // A run that has ended repeats the last column.
        const long start = min(run * turns + turn, columns - 1) * b.line_stride;
        dots[run] = plus_product(dots[run], row[k / STRIP_COLUMNS],
                                 load_strip((global const Stored*)from.at + start + k));
      }
    }
    KEEP_LOOP for (uint run = 0, column = turn; column < columns; ++run, column += turns) {
      Strip dot = whole > 0 ? dots[run] : (Strip){{0, 0}};
      for (int k = whole; k < depth; k += STRIP_COLUMNS) {
        const Operand at = moved_by(from, column * b.line_stride + k * b.depth_stride);
        dot =
            plus_product(dot, row[k / STRIP_COLUMNS], gather_strip(at, b.depth_stride, depth - k));
      }
      if (PARTS == 1) dot.halves[0] += dot.halves[1];
      UNROLLED(int part = 0; part < PARTS; ++part) {
        sums[column / STRIP_COLUMNS].reals[part * WIDTH + column % STRIP_COLUMNS] =
            sum_of_lanes(dot.halves[part]);
      }
    }
  }
}

INLINE Strip in_every_lane(const Strip row[], uint k) {
  const Value x = element_of(row + k / STRIP_COLUMNS, k % STRIP_COLUMNS);
  return (Strip){{(Vector)PART(x, 0), (Vector)PART(x, 1)}};
}

// For a matrix whose rows are the nearest. A multiple of each is added. The last turn takes those
// that the runs leave over.
INLINE void multiply_rows(Strip sums[], const Strip row[], const Operand from, const NativeFactor b,
                          int columns, int depth) {
  const int run_length = depth / RUNS;
  for (int turn = 0; turn < DIVIDE_UP(depth, RUNS); ++turn) {
    const bool is_full = turn < run_length;
    const int first = is_full ? turn : RUNS * run_length, distance = is_full ? run_length : 1;
    const int count = is_full ? RUNS : depth % RUNS;
    const int whole = is_full ? in_whole_strips(from, b.line_stride, columns) : 0;
    for (int column = 0; column < whole; column += STRIP_COLUMNS) {
      Strip sum = {{0, 0}};
      EACH_RUN {
        const int k = first + run * distance;
        sum = plus_product(sum, in_every_lane(row, k),
                           load_strip((global const Stored*)from.at + k * b.depth_stride + column));
      }
      sums[column / STRIP_COLUMNS] = strip_plus(sums[column / STRIP_COLUMNS], sum);
    }
    for (int column = whole; column < columns; column += STRIP_COLUMNS) {
      Strip sum = {{0, 0}};
      KEEP_LOOP for (int run = 0, k = first; run < count; ++run, k += distance) {
        const Operand at = moved_by(from, k * b.depth_stride + column * b.line_stride);
        sum = plus_product(sum, in_every_lane(row, k),
                           gather_strip(at, b.line_stride, columns - column));
      }
      sums[column / STRIP_COLUMNS] = strip_plus(sums[column / STRIP_COLUMNS], sum);
    }
  }
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void product(global const uchar* a_buffer,
                                                                   global const uchar* b_buffer,
                                                                   RESULT_PARAMETERS) {
  Strip row[BLOCK_OF_COLUMNS / STRIP_COLUMNS];
  Strip block_sums[LONGEST_ROW / STRIP_COLUMNS], sums[LONGEST_ROW / STRIP_COLUMNS];
  const Tile tile = tile_of_group(job, unless);
  if (!tile.is_needed) return;
  const int columns = min(job.b.tile_lines, job.b.lines - tile.column);
  const int strips = DIVIDE_UP(columns, STRIP_COLUMNS);
  const bool runs_in_depth = columns == 1 || abs(job.b.depth_stride) < abs(job.b.line_stride);
  const Operand a = rows_of(a_buffer, job, tile), b = columns_of(b_buffer, job, tile);

  // B is never conjugated here, as A conj(B) is conj(conj(A) B).
  const long block_depth = runs_in_depth ? BLOCK_OF_COLUMNS : BLOCK_OF_ROWS;
  for (long done = 0; done < tile.steps; done += block_depth) {
    const int depth = min(tile.steps - done, block_depth);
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
