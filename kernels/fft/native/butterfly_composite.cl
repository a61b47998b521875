// The transform of RADIX = HEIGHT * WIDTH values, laid out as a matrix: its columns, then its rows.
// Cooley and Tukey's layout needs twiddles in between. If the sides ARE_COPRIME, Good and Thomas's
// needs none.
#ifndef RADIX
#include "fft/native/arithmetic.cl"
#define RADIX 8
#define HEIGHT 4
#define WIDTH 2
#define ARE_COPRIME 0
constant T2 roots_8[RADIX] = {0};
#endif

INLINE void DFT(RADIX)(Complex x[RADIX]) {
  Complex rows[HEIGHT][WIDTH];
  UNROLL for (int across = 0; across < WIDTH; ++across) {
    Complex column[HEIGHT];
    UNROLL for (int down = 0; down < HEIGHT; ++down) {
      column[down] = x[(down * WIDTH + across * (ARE_COPRIME ? HEIGHT : 1)) % RADIX];
    }
    DFT(HEIGHT)(column);
    UNROLL for (int down = 0; down < HEIGHT; ++down) {
      Complex value = column[down];
#if !ARE_COPRIME
      const int turn = down * across;
      if (4 * turn == RADIX) {
        value = times_minus_i(value);
      } else if (turn != 0) {
        value = multiply(value, spread(JOIN(roots_, RADIX)[turn]));
      }
#endif
      rows[down][across] = value;
    }
  }
  UNROLL for (int down = 0; down < HEIGHT; ++down) DFT(WIDTH)(rows[down]);
  UNROLL for (int k = 0; k < RADIX; ++k) {
    x[k] = rows[k % HEIGHT][ARE_COPRIME ? k % WIDTH : k / HEIGHT];
  }
}

#undef HEIGHT
#undef WIDTH
#undef ARE_COPRIME
