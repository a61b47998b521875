// One step of a wide tile on tensor cores: 32 bytes of depth, of f16 or of i8.
#pragma once
#include "gemm/wide/sums.cl"

#define STEPS (BLOCK_BYTES / 32)

#if IS_HALF
typedef float Sum;
#define IN_REGISTER "+f"
#else
typedef int Sum;
#define IN_REGISTER "+r"
#endif

// Where the operand does not run in depth: the chunk with 8 lines from `line` on, at depth `k`.
INLINE uint place_across(uint line, uint k) { return place_of(line / 64 * 64 + k, line % 64 / 8); }

#if GENERATION == 90

#define ALL_SUMS(d) SIXTY_FOUR(IN_REGISTER, d, 0), SIXTY_FOUR(IN_REGISTER, d, 64)
#define TEN(tens)                                                                               \
  "%" #tens "0,%" #tens "1,%" #tens "2,%" #tens "3,%" #tens "4,%" #tens "5,%" #tens "6,%" #tens \
  "7,%" #tens "8,%" #tens "9,"
#define SUM_REGISTERS                                                              \
  "{" TEN() TEN(1) TEN(2) TEN(3) TEN(4) TEN(5) TEN(6) TEN(7) TEN(8) TEN(9) TEN(10) \
      TEN(11) "%120,%121,%122,%123,%124,%125,%126,%127}"

// Addresses and distances are in chunks. An operand that runs in depth has no use for `to_lines`.
INLINE ulong descriptor(local const uint4* block, bool runs_in_depth, uint step) {
  const ulong address = ADDRESS(block + step * (runs_in_depth ? 2 : 16 * 8)) >> 4 & 0x3FFF;
  const ulong to_lines = runs_in_depth ? 1 : 64 * 8;  // The next 64.
  const ulong to_rows = 8 * 8;                        // The next 8.
  const ulong swizzles_128_bytes = 1;
  return address | to_lines << 16 | to_rows << 32 | swizzles_128_bytes << 62;
}

INLINE void multiply_step(Sum sums[SUMS], local const uint4* a, local const uint4* b, uint step) {
  asm volatile(HOPPER
               "wgmma.mma_async.sync.aligned."
#if IS_HALF
               "m64n256k16.f32.f16.f16 " SUM_REGISTERS ", %128, %129, 1, 1, 1, %130, %131;"
#else
               "m64n256k32.s32.s8.s8 " SUM_REGISTERS ", %128, %129, 1;"
#endif
               : ALL_SUMS(sums)
               : "l"(descriptor(a + get_local_id(0) / 128 * 64 * 8, A_RUNS_IN_DEPTH, step)),
                 "l"(descriptor(b, B_RUNS_IN_DEPTH, step)), "n"(!A_RUNS_IN_DEPTH),
                 "n"(!B_RUNS_IN_DEPTH));
}

#elif GENERATION == 80

// Of 16 lines: the first and the second 8 in the step's first half, and then in its second.
INLINE void load_lines(uint into[4], local const uint4* block, bool runs_in_depth, uint first,
                       uint step) {
  const uint lane = get_local_id(0) % 32, line = first + lane / 8 % 2 * 8;
  const uint half_step = 2 * step + lane / 16;
  if (runs_in_depth) {
    LOAD_MATRICES("", into, block + place_of(line + lane % 8, half_step));
  } else {
    LOAD_MATRICES(".trans", into, block + place_across(line, 8 * half_step + lane % 8));
  }
}

INLINE void multiply_step(Sum sums[SUMS], local const uint4* a, local const uint4* b, uint step) {
  uint rows[4], columns[4];
  load_lines(rows, a, A_RUNS_IN_DEPTH, get_local_id(0) / 32 * 16, step);
  EACH_SUM(i, 4) {
    const uint second = i / 4 % 2;
    if (!second) load_lines(columns, b, B_RUNS_IN_DEPTH, 2 * i, step);
    asm volatile(
        "mma.sync.aligned."
#if IS_HALF
        "m16n8k16.row.col.f32.f16.f16.f32 "
#else
        "m16n8k32.row.col.s32.s8.s8.s32 "
#endif
        "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
        : IN_REGISTER(sums[i]), IN_REGISTER(sums[i + 1]), IN_REGISTER(sums[i + 2]),
          IN_REGISTER(sums[i + 3])
        : "r"(rows[0]), "r"(rows[1]), "r"(rows[2]), "r"(rows[3]), "r"(columns[second]),
          "r"(columns[second + 2]));
  }
}

#else

#if IS_HALF
typedef float8 Terms;
typedef float4 FourSums;

INLINE Terms terms_of(local const uint4* block, bool runs_in_depth, uint line, uint half_step) {
  local const half* halves = (local const half*)block;
  if (runs_in_depth) return vload_half8(place_of(line, half_step), halves);
  float terms[8];
  for (uint k = 0; k < 8; ++k)
    terms[k] = vload_half(8 * place_across(line, 8 * half_step + k) + line % 8, halves);
  return vload8(0, terms);
}
#define EIGHT_OF(terms) (terms)
#else
typedef int16 Terms;
typedef int4 FourSums;

INLINE Terms terms_of(local const uint4* block, bool runs_in_depth, uint line, uint half_step) {
  return convert_int16(as_char16(block[place_of(line, half_step)]));
}
#define EIGHT_OF(terms) ((terms).lo + (terms).hi)
#endif

static void multiply_step(Sum sums[SUMS], local const uint4* a, local const uint4* b, uint step) {
  EACH_SUM(i, 1) {
    Terms terms = 0;
    for (uint half_step = 2 * step; half_step < 2 * step + 2; ++half_step) {
      terms += terms_of(a, A_RUNS_IN_DEPTH, ROW_OF(i), half_step) *
               terms_of(b, B_RUNS_IN_DEPTH, COLUMN_OF(i), half_step);
    }
    const FourSums four = EIGHT_OF(terms).lo + EIGHT_OF(terms).hi;
    sums[i] += (four.x + four.y) + (four.z + four.w);
  }
}

#endif
