// A warp's step on tensor cores. f64 has instructions of its own, and f16 fits tf32. An f32 is
// split into two tf32, after Ootomo and Yokota (2022).
//   GENERATION  90: from Hopper on. 80: Ampere and Ada. 0: a plain OpenCL C twin, for any device.
//   IS_DOUBLE
#pragma once
#include "gemm/double_cell.cl"
#include "gemm/native/warp_sums.cl"
#ifndef IS_DOUBLE
#define IS_DOUBLE 0
#endif

#define SPLITS (!IS_DOUBLE && !IS_HALF)

// Of a cell's 16 x 8 values of A, lane 4 g + t has lines g and g + 8 at depths t and t + 4. Of its
// 8 x 8 values of B, it has line g at those depths. The twin cannot see other lanes' registers,
// so each lane holds a vector of what the 8 lanes whose values it needs would hold.
#if GENERATION == 0
#define SHARERS 8
#define TO_SHARER_OF_A(nth) (int2)(0, (nth) % 4 - LANE_T)
#define TO_SHARER_OF_B(nth) (int2)(2 * LANE_T + (nth) / 4 - LANE_G, (nth) % 4 - LANE_T)
#define SHARE_OF(reals) vload8(0, reals)
#define AS_BITS as_uint8
#define AS_SHARE as_float8
#define ALL all
typedef JOIN(REAL, 8) Share;
typedef uint8 Least;
#else
#define SHARERS 1
#define TO_SHARER_OF_A(nth) (int2)(0, 0)
#define TO_SHARER_OF_B TO_SHARER_OF_A
#define SHARE_OF(reals) (reals)[0]
#define AS_BITS as_uint
#define AS_SHARE as_float
#define ALL
typedef Real Share;
typedef uint Least;
#endif

#if !IS_DOUBLE
#define TF32_BITS 0xFFFFE000U
INLINE Share nearest_tf32(Share x) {
#if GENERATION == 90
  uint bits;
  asm("cvt.rn.tf32.f32 %0, %1;" : "=r"(bits) : "f"(x));
  return as_float(bits);
#else
  return AS_SHARE((AS_BITS(x) + 0x1000U) & TF32_BITS);
#endif
}
#endif

// d += a b, for one cell.
INLINE void multiply_cell(Real d[4], const Share a[4], const Share b[2]) {
#if GENERATION == 0
#if IS_DOUBLE
#define SEEN(x) (x)
#else
#define SEEN(x) AS_SHARE(AS_BITS(x) & TF32_BITS)
#endif
  UNROLLED(int row = 0; row < 2; ++row) {
    const Share terms = SEEN(a[row]) * SEEN(b[0]) + SEEN(a[row + 2]) * SEEN(b[1]);
    d[2 * row] += (terms.s0 + terms.s1) + (terms.s2 + terms.s3);
    d[2 * row + 1] += (terms.s4 + terms.s5) + (terms.s6 + terms.s7);
  }
#elif !IS_DOUBLE
  asm volatile(
      "mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
      "{%0,%1,%2,%3};"
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
      : "r"(as_uint(a[0])), "r"(as_uint(a[1])), "r"(as_uint(a[2])), "r"(as_uint(a[3])),
        "r"(as_uint(b[0])), "r"(as_uint(b[1])));
#else
  multiply_doubles(d, a, b);
#endif
}

// A lane's values of one part of one operand. `low` is what tf32 drops of them. It has one bit
// too many at most, which the tensor cores ignore.
typedef struct {
  Share high[4], low[4];
} Fragment;

#if SPLITS
// Tracks the least magnitude other than 0 in two instructions: doubling drops the sign, and
// subtracting 1 turns a zero into the largest integer.
INLINE Least lesser(Least least, Share value) { return min(least, 2 * AS_BITS(value) - 1); }
#endif

INLINE void load_fragments(Fragment parts[PARTS], const WarpLines lines, bool is_a, bool conjugates,
                           int line, Least* least) {
  const int halves = is_a ? 2 : 1;
  UNROLLED(int i = 0; i < 4; ++i) {
    if (i >= 2 * halves) continue;
    Real reals[PARTS][SHARERS];
    UNROLLED(int nth = 0; nth < SHARERS; ++nth) {
      const int2 to_sharer = is_a ? TO_SHARER_OF_A(nth) : TO_SHARER_OF_B(nth);
      const Value value =
          value_in(lines, is_a, to_sharer.x + line + i % halves * 8, to_sharer.y + i / halves * 4);
      UNROLLED(int part = 0; part < PARTS; ++part) reals[part][nth] = PART(value, part);
    }
    UNROLLED(int part = 0; part < PARTS; ++part) {
      const Share stored = SHARE_OF(reals[part]);
      const Share whole = part == 1 && conjugates ? -stored : stored;
#if SPLITS
      *least = lesser(*least, stored);
      parts[part].high[i] = nearest_tf32(whole);
      parts[part].low[i] = whole - parts[part].high[i];
#else
      parts[part].high[i] = whole;
#endif
    }
  }
}

INLINE Fragment negated(Fragment a) {
  UNROLLED(int i = 0; i < 4; ++i) a.high[i] = -a.high[i], a.low[i] = -a.low[i];
  return a;
}

// sums += a[0] b[0], and for complex values a[1] b[1] too. Tensor cores add f32 by truncating,
// which a long sum cannot bear, so each step is added outside.
INLINE void add_products(Real sums[4], const Fragment a[PARTS], const Fragment b[PARTS]) {
  Real step[4] = {0, 0, 0, 0};
  UNROLLED(int term = 0; term < SPLITS * PARTS; ++term) {
    multiply_cell(step, a[term].low, b[term].high);
    multiply_cell(step, a[term].high, b[term].low);
  }
  UNROLLED(int term = 0; term < PARTS; ++term) {
    multiply_cell(SPLITS ? step : sums, a[term].high, b[term].high);
  }
  if (SPLITS) UNROLLED(int i = 0; i < 4; ++i) sums[i] += step[i];
}

INLINE void multiply_step(Sums sums, const WarpLines lines, bool conjugates_b, Least* least) {
  Fragment columns[CELLS_ACROSS][PARTS] = {0};
  UNROLLED(int across = 0; across < CELLS_ACROSS; ++across) {
    load_fragments(columns[across], lines, false, conjugates_b, 8 * across, least);
  }
  UNROLLED(int down = 0; down < CELLS_DOWN; ++down) {
    Fragment rows[PARTS] = {0};
    load_fragments(rows, lines, true, false, 16 * down, least);
    UNROLLED(int across = 0; across < CELLS_ACROSS; ++across) {
#if PARTS == 1
      add_products(sums[down][across][0], rows, columns[across]);
#else
      const Fragment conjugate[2] = {rows[0], negated(rows[1])}, swapped[2] = {rows[1], rows[0]};
      add_products(sums[down][across][0], conjugate, columns[across]);
      add_products(sums[down][across][1], swapped, columns[across]);
#endif
    }
  }
}

#if SPLITS
// Under 2^-50, a product of two halves that matters could be subnormal. An infinity, a NaN and a
// high half that overflows all leave a sum that is not finite.
INLINE bool was_split_well(const Sums sums, Least least) {
  bool is_good = ALL(least >= lesser(UINT_MAX, 0x1p-50f));
  EACH_SUM UNROLLED(int part = 0; part < PARTS; ++part) is_good &=
      fabs(sums[down][across][part][i]) < INFINITY;
  return is_good;
}
#endif
