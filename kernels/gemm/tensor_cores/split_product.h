// The sizes and arguments of the kernels in split_product.cl. Both C++ and OpenCL C include this.
#pragma once

#ifdef __cplusplus
#define INLINE inline
#define GLOBAL
namespace gpucompute::detail {
#else
#define INLINE static inline __attribute__((always_inline))
#define GLOBAL global
#endif

enum {
  SPLIT_GROUP = 256,  // Work-items in a work-group, of every kernel, apart from feeders.
  SPLIT_TILE = 128,   // Columns of one work-group's results, and rows, counted in reals.
  BLOCK_DEPTH = 32,   // Real values of a line that are multiplied at a time.
  BAND_LINES = 64,    // Lines that one work-group scans or packs.
  SCAN_SLAB = 4,      // Blocks of them that it scans, or a multiple.
};

// A or B. A line is a row of A or a column of B.
typedef struct {
  long offset, batch_stride, line_stride, depth_stride;
  long batches, lines, depth, is_conjugated;
  long padded_lines, groups, slab;          // A work-group scans or packs `slab` blocks of a band.
  long exponents, counts, depth_exponents;  // Places in `statistics`.
  long packed;                              // A place in `packed`.
} Factor;

typedef struct {
  Factor a, b;
  long balances;  // Whether each k is first scaled to be as large in A as in B.
} Factors;

typedef struct {
  Factor a, b;
  long offset, batch_stride, row_stride, column_stride, batches;  // Of C.
  long slices, blocks_per_slice;  // Several work-groups share a tile's depth when tiles are few.
  float alpha[2], beta[2];
} ProductJob;

// The start of `statistics`: whether the product was computed, and why. Of A and then of B, it has
// the most faint values, and the most lossy ones, in any line.
enum {
  IS_DONE,
  NOT_FINITE,
  MOST_FAINT,
  MOST_LOSSY = MOST_FAINT + 2,
  SUMMARY_SIZE = MOST_LOSSY + 2
};

// Whether splitting into halves loses less than f32 itself would.
//
// Scaling puts the largest value of each line between 2^14 and 2^15. A value's two halves then
// hold 22 of its bits unless it is under 2^-13, where the low half runs out of exponent. Such a
// value is lossy: it errs by up to 2^-36, and as it meets a factor under 2^15, it puts an error of
// up to 2^-21 into a result. A value under 2^2 is faint, so a term with no faint factor adds at
// least 2^4 to that result's |A| |B|.
//
// A result has `depth` terms. At most `faint` of them have a faint factor, and at most `lossy` a
// lossy one, both counted over the worst row of A and the worst column of B. If the others are at
// least as many as the lossy ones, each error of 2^-21 is matched by a term of 2^4, and the loss
// stays under 2^-25 |A| |B|.
INLINE bool keeps_accuracy(GLOBAL const int* statistics, long depth) {
  const long lossy = (long)statistics[MOST_LOSSY] + statistics[MOST_LOSSY + 1];
  return !statistics[NOT_FINITE] &&
         (lossy == 0 || depth - statistics[MOST_FAINT] - statistics[MOST_FAINT + 1] >= lossy);
}

#ifdef __cplusplus
}  // namespace gpucompute::detail
#undef INLINE
#undef GLOBAL
#endif
