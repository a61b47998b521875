// The tensor-core instructions that split_product.cl needs, each beside a plain OpenCL C twin.
//
// An operand in local memory is an array of uint4, each holding 8 halves of one line. Lines are
// adjacent, and the next 8 halves of a line lie TILE further on.
//
// 128 work-items hold a 64 x 128 product, 64 floats each. Item t has rows 16 (t / 32) + t % 32 / 4
// + 8 h and columns 8 j + 2 (t % 4) + c, as d[4 j + 2 h + c].
#pragma once
#include "gemm/pipeline.cl"
#include "gemm/tensor_cores/split_product.h"
#define TILE SPLIT_TILE

#if GENERATION == 0

INLINE void fetch(local uint4* to, global const uint4* from) { *to = *from; }

#else

INLINE void fetch(local uint4* to, global const uint4* from) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(ADDRESS(to)), "l"(from)
               : "memory");
}

#endif

#if GENERATION == 90

#define ALL(d) SIXTY_FOUR("+f", d, 0)

// The address, the step along the depth and the step to the next 8 lines, in units of 16 bytes.
INLINE ulong descriptor(local const uint4* tile) {
  return (ADDRESS(tile) >> 4 & 0x3FFF) | TILE << 16 | 8UL << 32;
}

INLINE void multiply(float d[64], local const uint4* a, local const uint4* b, int accumulates) {
  asm volatile(
      HOPPER
      "{ .reg .pred keep; setp.ne.b32 keep, %66, 0; "
      "wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {"
      "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,"
      "%24,%25,%26,%27,%28,%29,%30,%31,%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,"
      "%45,%46,%47,%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63"
      "}, %64, %65, keep, 1, 1, 0, 0; }"
      : ALL(d)
      : "l"(descriptor(a)), "l"(descriptor(b)), "r"(accumulates));
}

#elif GENERATION == 80

INLINE uint4 load_fragments(local const uint4* row) {
  uint words[4];
  LOAD_MATRICES("", words, row);
  return (uint4)(words[0], words[1], words[2], words[3]);
}

INLINE void multiply_fragments(float d[4], uint4 a, uint2 b, int accumulates) {
  if (!accumulates) d[0] = d[1] = d[2] = d[3] = 0;
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
      "{%0,%1,%2,%3};"
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y));
}

INLINE void multiply(float d[64], local const uint4* a, local const uint4* b, int accumulates) {
  const uint item = get_local_id(0) % 128, place = item % 16 + item / 16 % 2 * TILE;
  const uint4 rows = load_fragments(a + item / 32 * 16 + place);
#pragma unroll
  for (int j = 0; j < 16; j += 2) {
    const uint4 columns = load_fragments(b + 8 * j + place);
    multiply_fragments(d + 4 * j, rows, columns.xz, accumulates);
    multiply_fragments(d + 4 * j + 4, rows, columns.yw, accumulates);
  }
}

#elif GENERATION == 0

static float16 line_at(local const uint4* tile, uint line) {
  return (float16)(vload_half8(line, (local const half*)tile),
                   vload_half8(line + TILE, (local const half*)tile));
}

static void multiply(float d[64], local const uint4* a, local const uint4* b, int accumulates) {
  const uint item = get_local_id(0) % 128;
  for (uint i = 0; i < 64; ++i) {
    const float16 terms = line_at(a, item / 32 * 16 + item % 32 / 4 + i / 2 % 2 * 8) *
                          line_at(b, i / 4 * 8 + item % 4 * 2 + i % 2);
    const float4 sums = (terms.lo.lo + terms.lo.hi) + (terms.hi.lo + terms.hi.hi);
    d[i] = (accumulates ? d[i] : 0) + ((sums.x + sums.y) + (sums.z + sums.w));
  }
}

#endif
