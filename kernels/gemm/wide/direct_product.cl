// A product in f16 or f64 whose operands go from where they lie straight to the tensor cores.
#if ELEMENT_BYTES == 8
#define REAL double
#define IS_HALF 0
#else
#define ELEMENT_BYTES 2
#define REAL float
#define IS_HALF 1
#endif
#define PARTS 1
#include "gemm/wide/wide_tile.cl"

INLINE WideOperand operand_of(global const Stored* matrices, const NativeJob job,
                              const NativeFactor factor, bool runs_in_depth) {
  return (WideOperand){(global const uchar*)(matrices + factor.offset),
                       (runs_in_depth ? factor.line_stride : factor.depth_stride) * ELEMENT_BYTES,
                       factor.batch_stride * ELEMENT_BYTES,
                       factor.lines,
                       job.depth,
                       matrices_in(job, factor)};
}

// Whether the results lie in rows of whole, aligned runs of so many.
INLINE bool has_runs_of(int count, global const Stored* c, const NativeJob job) {
  return job.slices == 1 && !job.is_gram && job.column_stride == 1 &&
         ((size_t)(c + job.offset) / ELEMENT_BYTES | job.batch_stride | job.row_stride |
          job.b.lines) %
                 count ==
             0;
}

#if IS_HALF
INLINE uint rounded(float2 pair) {
  uint halves;
#if GENERATION == 0
  vstorea_half2_rte(pair, 0, (half*)&halves);
#else
  asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(halves) : "f"(pair.y), "f"(pair.x));
#endif
  return halves;
}
#define READ_PAIR(at) vloada_half2(0, at)
#define WRITE_PAIR(at, pair) (*(global uint*)(at) = rounded(pair))
#else
#define READ_PAIR(at) (*(global const double2*)(at))
#define WRITE_PAIR(at, pair) (*(global double2*)(at) = (pair))
#endif

// These two take `c` at the tile's first result, and its rows and columns.
INLINE void store_pairs(global Stored* c, long row_stride, int2 size, Real alpha, Real beta,
                        const Sum sums[SUMS]) {
  EACH_SUM(i, 2) {
    if (ROW_OF(i) >= size.x || COLUMN_OF(i) >= size.y) continue;
    global Stored* at = c + ROW_OF(i) * row_stride + COLUMN_OF(i);
    JOIN(REAL, 2) pair = (JOIN(REAL, 2))(sums[i], sums[i + 1]) * alpha;
    if (beta != 0) pair += READ_PAIR(at) * beta;
    WRITE_PAIR(at, pair);
  }
}

#if GENERATION != 0 && IS_HALF
// Swaps `second` of a lane that lacks this bit with `first` of the one that has it.
INLINE void trade(uint* first, uint* second, uint bit) {
  const bool has_bit = get_local_id(0) & bit;
  uint got;
  asm volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, -1;"
               : "=r"(got)
               : "r"(has_bit ? *first : *second), "r"(bit));
  *first = has_bit ? got : *first;
  *second = has_bit ? *second : got;
}

// The four lanes that share a row trade their pairs, so that each stores a whole chunk.
INLINE void store_chunks(global Stored* c, long row_stride, int2 size, float alpha,
                         const Sum sums[SUMS]) {
  const int own_column = get_local_id(0) % 4 * 8;
  UNROLLED(int row = 0; row < 4; row += 2) {
    global uint4* to = (global uint4*)(c + ROW_OF(row) * row_stride + own_column);
    const int columns = ROW_OF(row) < size.x ? size.y - own_column : 0;
    UNROLLED(int column = 0; column < WIDE_COLUMNS; column += 32) {
      uint pairs[4];
      UNROLLED(int j = 0; j < 4; ++j) {
        const int i = column / 2 + 4 * j + row;
        pairs[j] = rounded((float2)(sums[i], sums[i + 1]) * alpha);
      }
      UNROLLED(int j = 0; j < 4; j += 2) trade(pairs + j, pairs + j + 1, 1);
      UNROLLED(int j = 0; j < 2; ++j) trade(pairs + j, pairs + j + 2, 2);
      if (column < columns) to[column / 8] = (uint4)(pairs[0], pairs[1], pairs[2], pairs[3]);
    }
  }
}
#endif

INLINE void feed_tiles(Pipeline* pipeline, const NativeJob job, global const int* unless) {
  EACH_TILE(number, job, job.slices) {
    const Tile tile = nth_tile(job, number, unless);
    feed_tile(pipeline, tile, layers_of(job, tile));
  }
}

WIDE_KERNEL product(global const Stored* a, global const Stored* b, RESULT_PARAMETERS,
                    global uchar* maps) {
  DECLARE_STAGES;
  Pipeline pipeline = open_pipeline(&stages, maps, operand_of(a, job, job.a, A_RUNS_IN_DEPTH),
                                    operand_of(b, job, job.b, B_RUNS_IN_DEPTH));
  PART_FROM_FEEDERS(feed_tiles(&pipeline, job, unless));
  EACH_TILE(number, job, job.slices) {
    const Tile tile = nth_tile(job, number, unless);
    Sum sums[SUMS];
    if (!multiply_tile(sums, &pipeline, tile, layers_of(job, tile))) continue;
    global Stored* first =
        c + job.offset + tile.batch * job.batch_stride + tile.row * job.row_stride + tile.column;
    const int2 size = (int2)(lines_from(job.a, tile.row), lines_from(job.b, tile.column));
#if GENERATION != 0 && IS_HALF
    if (has_runs_of(8, c, job) && beta.x == 0) {
      store_chunks(first, job.row_stride, size, alpha.x, sums);
      continue;
    }
#endif
    if (has_runs_of(2, c, job)) {
      store_pairs(first, job.row_stride, size, alpha.x, beta.x, sums);
    } else {
      // So many copies of `store_sum` would not be unrolled, and the sums would leave the
      // registers.
      volatile Sum spilled[SUMS];
      EACH_SUM(i, 1) spilled[i] = sums[i];
      KEEP_LOOP for (uint i = 0; i < SUMS; ++i) {
        store_sum(c, partial, job, alpha, beta, tile, tile.row + ROW_OF(i),
                  tile.column + COLUMN_OF(i), spilled[i]);
      }
    }
  }
}
