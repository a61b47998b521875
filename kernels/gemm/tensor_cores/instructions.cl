// The tensor-core instructions that split_product.cl needs, each beside a plain OpenCL C twin.
//
// A warp holds 16 real rows by 128 columns of the sums, 64 floats in each lane. Lane 4 g + t has
// rows g + 8 h and columns 8 j + 2 t + c, as d[4 j + 2 h + c].
//
// A complex row of A is two real ones: g gives the real parts of the results, and g + 8 the
// imaginary ones. They are made in registers, so memory holds each value once.
#pragma once
#include "gemm/pipeline.cl"
#include "gemm/tensor_cores/packed.cl"

#define STEPS (CHUNKS / 2)  // Of one instruction each, in a block.
#define LANE ((uint)get_local_id(0) % 32)
#define WARP_ROW ((uint)get_local_id(0) / 32 * (16 / PARTS))

// From the two halves (x, y) of a complex value: (x, -y) and (y, x).
#define FOR_REAL_PART(pair) ((pair) ^ 0x80000000)
#define FOR_IMAGINARY_PART(pair) ((pair) << 16 | (pair) >> 16)

// A place in a block of B. Adding 1 goes to the next uint4.
#if GENERATION == 90
typedef uint Columns;  // A descriptor's address, and its step along the depth.
#define COLUMNS_AT(pointer) (ADDRESS(pointer) >> 4 & 0x3FFF | COLUMNS << 16)
#else
typedef local const uint4* Columns;
#define COLUMNS_AT(pointer) (pointer)
#endif

#if GENERATION == 0

typedef local const uint4* Rows;

static void load_rows(Rows rows[STEPS], local const uint4* plane) {
  for (uint step = 0; step < STEPS; ++step)
    rows[step] = plane + 2 * step * ROWS + WARP_ROW + LANE / 4;
}

static float8 real_row(Rows rows, uint h) {
  uint4 chunk = rows[PARTS == 1 ? 8 * h : 0];
  if (PARTS == 2) chunk = h == 0 ? FOR_REAL_PART(chunk) : FOR_IMAGINARY_PART(chunk);
  return vload_half8(0, (const private half*)&chunk);
}

static void multiply(float d[64], Rows rows, Columns b, int accumulates) {
  for (uint i = 0; i < 64; ++i) {
    const uint h = i / 2 % 2, column = i / 4 * 8 + LANE % 4 * 2 + i % 2;
    const float8 terms =
        real_row(rows, h) * vload_half8(column, (local const half*)b) +
        real_row(rows + ROWS, h) * vload_half8(column + COLUMNS, (local const half*)b);
    const float4 sums = terms.lo + terms.hi;
    d[i] = (accumulates ? d[i] : 0) + ((sums.x + sums.y) + (sums.z + sums.w));
  }
}

#else

// A lane's part of rows g and g + 8 in a step's first chunk, and then in its second.
typedef uint4 Rows;

INLINE uint4 load_fragments(local const uint4* row) {
  uint words[4];
  LOAD_MATRICES("", words, row);
  return (uint4)(words[0], words[1], words[2], words[3]);
}

INLINE void load_rows(Rows rows[STEPS], local const uint4* plane) {
#if PARTS == 1
#pragma unroll
  for (uint step = 0; step < STEPS; ++step)
    rows[step] = load_fragments(plane + (2 * step + LANE / 16) * ROWS + WARP_ROW + LANE % 16);
#else
  const uint4 pairs = load_fragments(plane + LANE / 8 * ROWS + WARP_ROW + LANE % 8);
  const uint8 both = (uint8)(FOR_REAL_PART(pairs), FOR_IMAGINARY_PART(pairs));
  rows[0] = both.s0415;
  rows[1] = both.s2637;
  // Arithmetic between the products would make each wait for the last.
  for (uint step = 0; step < STEPS; ++step)
    SETTLE("+r"(rows[step].x), "+r"(rows[step].y), "+r"(rows[step].z), "+r"(rows[step].w));
#endif
}

#endif

#if GENERATION == 90

#define ALL(d) SIXTY_FOUR("+f", d, 0)

INLINE void multiply(float d[64], Rows rows, Columns b, int accumulates) {
  const uint to_next_eight_lines = 8;
  asm volatile(
      HOPPER
      "{ .reg .pred keep; setp.ne.b32 keep, %69, 0; "
      "wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {"
      "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,"
      "%24,%25,%26,%27,%28,%29,%30,%31,%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,"
      "%45,%46,%47,%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63"
      "}, {%64,%65,%66,%67}, %68, keep, 1, 1, 0; }"
      : ALL(d)
      : "r"(rows.x), "r"(rows.y), "r"(rows.z), "r"(rows.w),
        "l"(as_ulong((uint2)(b, to_next_eight_lines))), "r"(accumulates));
}

#elif GENERATION == 80

INLINE void multiply_fragments(float d[4], Rows a, uint2 b, int accumulates) {
  if (!accumulates) d[0] = d[1] = d[2] = d[3] = 0;
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
      "{%0,%1,%2,%3};"
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y));
}

INLINE void multiply(float d[64], Rows rows, Columns b, int accumulates) {
#pragma unroll
  for (int j = 0; j < 16; j += 2) {
    const uint4 columns = load_fragments(b + 8 * j + LANE % 16 + LANE / 16 * COLUMNS);
    multiply_fragments(d + 4 * j, rows, columns.xz, accumulates);
    multiply_fragments(d + 4 * j + 4, rows, columns.yw, accumulates);
  }
}

#endif
