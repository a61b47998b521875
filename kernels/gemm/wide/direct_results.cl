// From the sums of a tile of direct_product.cl to C.
#pragma once
#include "gemm/wide/direct_element.cl"
#include "gemm/wide/wide_tile.cl"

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

// Whether the results lie in rows of whole, aligned runs of so many.
INLINE bool has_runs_of(int count, global const Stored* c, const NativeJob job) {
  const size_t first = (size_t)(c + job.offset) / ELEMENT_BYTES;
  return job.column_stride == 1 &&
         (first | job.batch_stride | job.row_stride | job.b.lines) % count == 0;
}

// Which of a work-item's sums are stored, and where.
typedef struct {
  long first, row_stride, column_stride;  // `first` is the place of its first sum.
  int2 room;                              // Rows and columns from there on.
  int least_lead;                         // Of a column over its row, both counted from there.
} Places;

// Of all the sums within `size`.
INLINE Places places_of(long row_stride, long column_stride, int2 size) {
  const int2 first = (int2)(ROW_OF(0), COLUMN_OF(0));
  return (Places){first.x * row_stride + first.y * column_stride, row_stride, column_stride,
                  size - first, INT_MIN};
}

INLINE bool is_stored(const Places places, int i) {
  return LATER_ROW(i) < places.room.x && LATER_COLUMN(i) < places.room.y &&
         LATER_COLUMN(i) - LATER_ROW(i) >= places.least_lead;
}

INLINE long place_of_sum(const Places places, int i) {
  return places.first + LATER_ROW(i) * places.row_stride + LATER_COLUMN(i) * places.column_stride;
}

// A load cannot pass a store, so this many old values are on their way before any is replaced.
#define AT_ONCE 16
#define EACH_RUN(i, run) UNROLLED(int i = 0; i < AT_ONCE; ++i) if (i % (run) == 0)
typedef JOIN(REAL, 2) Pair;

// A `run` is 1 or 2 results. `c` is at the tile's first.
INLINE void store_runs(int run, global Stored* c, const Places places, Real beta,
                       const Sum sums[SUMS]) {
  EACH_SUM(first, AT_ONCE) {
    Pair results[AT_ONCE];
    EACH_RUN(i, run) results[i] = (Pair)(sums[first + i], sums[first + i + run - 1]);
    if (beta != 0) {
      EACH_RUN(i, run) {
        global const Stored* at =
            c + (is_stored(places, first + i) ? place_of_sum(places, first + i) : 0);
        results[i] += (run == 2 ? READ_PAIR(at) : (Pair)READ(at)) * beta;
      }
    }
    EACH_RUN(i, run) {
      global Stored* at = c + place_of_sum(places, first + i);
      if (!is_stored(places, first + i)) continue;
      if (run == 2) {
        WRITE_PAIR(at, results[i]);
      } else {
        WRITE(at, results[i].x);
      }
    }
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

INLINE float2 widened(uint halves) { return vloada_half2(0, (const half*)&halves); }

// Between a pair of each of four cells and one whole chunk, either way.
INLINE void trade_among_four(uint pairs[4]) {
  UNROLLED(int j = 0; j < 4; j += 2) trade(pairs + j, pairs + j + 1, 1);
  UNROLLED(int j = 0; j < 2; ++j) trade(pairs + j, pairs + j + 2, 2);
}

#define CHUNKS_IN_ROW (WIDE_COLUMNS / 32)  // Of a work-item.
#define EACH_CHUNK UNROLLED(int chunk = 0; chunk < CHUNKS_IN_ROW; ++chunk)

// The four lanes that share a row trade their pairs, so that each moves whole chunks. `c` is
// at the tile's first result.
INLINE void store_chunks(global Stored* c, long row_stride, int2 size, float beta,
                         const Sum sums[SUMS]) {
  const int own_column = get_local_id(0) % 4 * 8;
  UNROLLED(int row = 0; row < 4; row += 2) {
    global uint4* to = (global uint4*)(c + ROW_OF(row) * row_stride + own_column);
    const int columns = ROW_OF(row) < size.x ? size.y - own_column : 0;
    uint4 old[CHUNKS_IN_ROW] = {0};
    if (beta != 0)
      EACH_CHUNK old[chunk] = *(32 * chunk < columns ? to + 4 * chunk : (global uint4*)c);
    EACH_CHUNK {
      uint pairs[4] = {old[chunk].x, old[chunk].y, old[chunk].z, old[chunk].w};
      if (beta != 0) trade_among_four(pairs);
      UNROLLED(int j = 0; j < 4; ++j) {
        const int i = 16 * chunk + 4 * j + row;
        const float2 pair = (float2)(sums[i], sums[i + 1]);
        pairs[j] = rounded(beta != 0 ? pair + widened(pairs[j]) * beta : pair);
      }
      trade_among_four(pairs);
      if (32 * chunk < columns) to[4 * chunk] = (uint4)(pairs[0], pairs[1], pairs[2], pairs[3]);
    }
  }
}
#endif

INLINE int2 size_of_tile(const NativeJob job, const Tile tile) {
  return (int2)(lines_from(job.a, tile.row), lines_from(job.b, tile.column));
}

// One slice's sums wait for `add_slices`.
INLINE void store_shares(global Value* partial, const NativeJob job, const Tile tile,
                         const Sum sums[SUMS]) {
  const Places places = places_of(job.b.lines, 1, size_of_tile(job, tile));
  partial += place_of_share(job, tile, tile.row, tile.column);
  EACH_SUM(i, 1) {
    if (is_stored(places, i)) partial[place_of_sum(places, i)] = sums[i];
  }
}

// Whether the tile lies so that neighbours can be stored together. If so, they were.
INLINE bool store_together(global Stored* c, const NativeJob job, const Tile tile, Real beta,
                           const Sum sums[SUMS]) {
  if (!has_runs_of(2, c, job) || (job.is_gram && tile.column < tile.row + WIDE_ROWS)) return false;
  global Stored* first =
      c + job.offset + tile.batch * job.batch_stride + tile.row * job.row_stride + tile.column;
  const int2 size = size_of_tile(job, tile);
#if GENERATION != 0 && IS_HALF
  if (has_runs_of(8, c, job)) {
    if (beta == 0) {  // A copy of its own, with no trace of beta.
      store_chunks(first, job.row_stride, size, 0, sums);
    } else {
      store_chunks(first, job.row_stride, size, beta, sums);
    }
    return true;
  }
#endif
  store_runs(2, first, places_of(job.row_stride, 1, size), beta, sums);
  return true;
}

// The sums include alpha. Of a Gram matrix, it stores the tile's part of the upper half, and then
// the mirror image of that.
INLINE void store_results(global Stored* c, const NativeJob job, const Tile tile, Real beta,
                          const Sum sums[SUMS]) {
  // The column at which the diagonal crosses the first row, or any that lies far enough left.
  const int diagonal = job.is_gram ? max(tile.row - tile.column, (long)-WIDE_ROWS) : -WIDE_ROWS;
  const bool is_done = store_together(c, job, tile, beta, sums);
  KEEP_LOOP for (int mirrors = is_done; mirrors <= job.is_gram; ++mirrors) {
    const long down = mirrors ? job.column_stride : job.row_stride;
    const long across = mirrors ? job.row_stride : job.column_stride;
    Places places = places_of(down, across, size_of_tile(job, tile));
    places.least_lead = diagonal + mirrors + (int)ROW_OF(0) - (int)COLUMN_OF(0);
    store_runs(
        1, c + job.offset + tile.batch * job.batch_stride + tile.row * down + tile.column * across,
        places, beta, sums);
  }
}
