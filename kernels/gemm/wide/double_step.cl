// One step of a wide tile of f64 on tensor cores: half the depth of a block.
//
// The order of a sum's terms is free, so lane 4 g + t takes chunk 2 t + step of each of its lines
// for the depths t and t + 4 of the instruction. That is one load, and no two lanes meet in a bank.
#pragma once
#include "gemm/double_cell.cl"
#include "gemm/wide/sums.cl"

#define STEPS 2
typedef double Sum;

INLINE double2 terms_of(local const uint4* block, uint line, uint t, uint step) {
  return ((local const double2*)block)[place_of(line, 2 * t + step)];
}

#if GENERATION == 0

static void multiply_step(Sum sums[SUMS], local const uint4* a, local const uint4* b, uint step) {
  EACH_SUM(i, 1) {
    double2 terms = 0;
    for (uint t = 0; t < 4; ++t)
      terms += terms_of(a, ROW_OF(i), t, step) * terms_of(b, COLUMN_OF(i), t, step);
    sums[i] += terms.x + terms.y;
  }
}

#else

INLINE void multiply_step(Sum sums[SUMS], local const uint4* a, local const uint4* b, uint step) {
  const uint g = get_local_id(0) % WARP / 4, t = get_local_id(0) % 4;
  // Lines that are 8 apart have the same swizzle. The instruction wants these in another order, and
  // a load for each is faster than sorting them.
  double rows[CELLS_DOWN][4];
  UNROLLED(int cell = 0; cell < CELLS_DOWN; ++cell) {
    volatile local const double* own =
        (local const double*)(a + place_of(ROW_OF(0), 2 * t + step) + cell * 16 * 8);
    UNROLLED(int i = 0; i < 4; ++i) rows[cell][i] = own[i % 2 * 8 * 16 + i / 2];
  }
  b += WARP_COLUMN * 8;
  EACH_SUM(i, 4 * CELLS_DOWN) {
    const double2 terms = terms_of(b + i / (4 * CELLS_DOWN) * 8 * 8, g, t, step);
    const double column[2] = {terms.x, terms.y};
    UNROLLED(int cell = 0; cell < CELLS_DOWN; ++cell) {
      multiply_doubles(sums + i + 4 * cell, rows[cell], column);
    }
  }
}

#endif
