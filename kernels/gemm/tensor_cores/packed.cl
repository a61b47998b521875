// The operands, as they are given and as they are packed.
//   PARTS    reals in an element: 1 or 2
//   SPLITS   1 for f32 and c64, and 0 for f16, which needs no scaling and has no low part
//
// A packed tile is a run of blocks. A block has a plane of high parts and one of low parts. A plane
// is an array of uint4, each a chunk of 8 halves of one line: first a chunk of every line, then the
// next.
#pragma once
#include "gemm/tensor_cores/split_product.h"
#ifndef PARTS
#define PARTS 2
#define SPLITS 1
#endif

#define UNROLLED _Pragma("unroll") for

#define ROWS (SPLIT_TILE / PARTS)  // A complex row counts as two.
#define COLUMNS SPLIT_TILE
#define CHUNKS (BLOCK_DEPTH / 8)
#define PLANE(lines) (CHUNKS * (lines))
#define BLOCK(lines) ((1 + SPLITS) * PLANE(lines))

#define LOW_SCALE 0x1p11f
#define TOP_EXPONENT 14  // Of a line's largest value, once scaled.
#define BIAS 1024        // Added to stored exponents, so that 0 means "all zero".

#if !SPLITS
typedef half Stored;
#define READ(p, at) ((float2)(vload_half(at, p), 0))
#define WRITE(p, at, value) vstore_half_rte((value).x, at, p)
#elif PARTS == 1
typedef float Stored;
#define READ(p, at) ((float2)(p[at], 0))
#define WRITE(p, at, value) p[at] = (value).x
#else
typedef float2 Stored;
#define READ(p, at) p[at]
#define WRITE(p, at, value) p[at] = (value)
#endif

INLINE long blocks_of(const Factor factor) {
  return (factor.depth * PARTS + 8 * CHUNKS - 1) / (8 * CHUNKS);
}

// As ldexp, of which NVIDIA's has several branches. Two factors take any float into the range of
// f16 or far below it, and any sum of products of f16 out of the range of floats.
INLINE float2 times_two_to(float2 value, int exponent) {
  const int biased = clamp(exponent + 2 * 127, 2, 2 * 254), first = biased >> 1;
  return value * as_float(first << 23) * as_float((biased - first) << 23);
}
