// From the sums of a tile of split_product.cl to C.
#pragma once
#include "gemm/tensor_cores/instructions.cl"

#if PARTS == 1
typedef float Sum;
#define AS_SUM(z) (z).x
#define WRITE_PAIR(at, first, second) *(global float2*)(at) = (float2)((first).x, (second).x)
#else
typedef float2 Sum;
#define AS_SUM(z) (z)
#define WRITE_PAIR(at, first, second) *(global float4*)(at) = (float4)(first, second)
#endif

INLINE float2 times(float2 z, const float factor[2]) {
  return PARTS == 1 || factor[1] == 0
             ? z * factor[0]
             : (float2)(z.x * factor[0] - z.y * factor[1], z.x * factor[1] + z.y * factor[0]);
}

INLINE bool has_beta(const ProductJob job) { return job.beta[0] != 0 || job.beta[1] != 0; }

// A line of the padding gets any value.
INLINE int exponent_of(global const int* statistics, const Factor factor, long batch, long line) {
  if (!SPLITS) return 0;
  statistics += factor.exponents + (factor.batches > 1 ? batch : 0) * factor.lines;
  return statistics[line] - BIAS - TOP_EXPONENT;
}

INLINE float2 unscaled(float2 sum, int exponent, const ProductJob job) {
  return times(SPLITS ? times_two_to(sum, exponent) : sum, job.alpha);
}

INLINE long place_in_c(const ProductJob job, long batch, long row, long column) {
  return job.offset + batch * job.batch_stride + row * job.row_stride + column * job.column_stride;
}

// A work-item has 32 results in each of its rows.
#define OWN_ROWS (2 / PARTS)
#define OWN_COLUMN(i) ((i) / 2 * 8 + (i) % 2)  // Counted from its first.

INLINE float2 own_sum(const float sums[64], int h, int i) {
  const int at = i / 2 * 4 + 2 * h + i % 2;
  return (float2)(sums[at], PARTS == 2 ? sums[at + 2] : 0);
}

// `c` is at the work-item's first column, and there are so many `columns` from there on.
INLINE void store_row(global Stored* c, const ProductJob job, int columns, float2 results[32]) {
  // A load cannot pass a store, so all come first.
  if (has_beta(job)) {
    UNROLLED(int i = 0; i < 32; ++i) {
      const long column = OWN_COLUMN(i) < columns ? OWN_COLUMN(i) : 0;
      results[i] += times(READ(c, column * job.column_stride), job.beta);
    }
  }
#if SPLITS
  if (job.column_stride == 1 && (size_t)c % (2 * sizeof(Stored)) == 0 && columns % 2 == 0) {
    UNROLLED(int i = 0; i < 32; i += 2) {
      if (OWN_COLUMN(i) < columns) WRITE_PAIR(c + OWN_COLUMN(i), results[i], results[i + 1]);
    }
    return;
  }
#endif
  UNROLLED(int i = 0; i < 32; ++i) {
    if (OWN_COLUMN(i) < columns) WRITE(c, OWN_COLUMN(i) * job.column_stride, results[i]);
  }
}

// `row` and `column` are those of the work-item's first sum.
INLINE void store_results(global Stored* c, global const int* statistics, const ProductJob job,
                          long batch, long row, long column, const float sums[64]) {
  const int columns = min(job.b.lines - column, (long)COLUMNS);
  int of_rows[OWN_ROWS], of_columns[32];
  UNROLLED(int h = 0; h < OWN_ROWS; ++h) {
    of_rows[h] = exponent_of(statistics, job.a, batch, row + 8 * h);
  }
  UNROLLED(int i = 0; i < 32; ++i) {
    of_columns[i] = exponent_of(statistics, job.b, batch, column + OWN_COLUMN(i));
  }
  UNROLLED(int h = 0; h < OWN_ROWS; ++h) {
    if (row + 8 * h >= job.a.lines) continue;
    float2 results[32];
    UNROLLED(int i = 0; i < 32; ++i) {
      results[i] = unscaled(own_sum(sums, h, i), of_rows[h] + of_columns[i], job);
    }
    store_row(c + place_in_c(job, batch, row + 8 * h, column), job, columns, results);
  }
}

// One slice's sums wait for `add_slices`.
INLINE void store_shares(global Sum* partial, const ProductJob job, long layer, long row,
                         long column, const float sums[64]) {
  partial += (layer * job.a.lines + row) * job.b.lines + column;
  UNROLLED(int h = 0; h < OWN_ROWS; ++h) {
    UNROLLED(int i = 0; i < 32; ++i) {
      if (row + 8 * h < job.a.lines && column + OWN_COLUMN(i) < job.b.lines)
        partial[8 * h * job.b.lines + OWN_COLUMN(i)] = AS_SUM(own_sum(sums, h, i));
    }
  }
}

kernel __attribute__((reqd_work_group_size(SPLIT_GROUP, 1, 1))) void add_slices(
    global const Sum* partial, global const int* statistics, global Stored* c,
    const ProductJob job) {
  const long item = get_global_id(0), count = job.batches * job.a.lines * job.b.lines;
  if (item >= count || (SPLITS && !keeps_accuracy(statistics, job.a.depth))) return;
  Sum total = 0;
  for (long first = 0; first < job.slices; first += 16) {
    Sum some = 0;
    for (long slice = first; slice < min(first + 16, job.slices); ++slice)
      some += partial[slice * count + item];
    total += some;
  }
  const long column = item % job.b.lines, row = item / job.b.lines % job.a.lines,
             batch = item / job.b.lines / job.a.lines, at = place_in_c(job, batch, row, column);
  const int exponent =
      exponent_of(statistics, job.a, batch, row) + exponent_of(statistics, job.b, batch, column);
  float2 result = unscaled((float2)(total), exponent, job);
  if (has_beta(job)) result += times(READ(c, at), job.beta);
  WRITE(c, at, result);
}
