// The transform of an odd prime RADIX, by its definition. Inputs j and RADIX - j meet the same
// cosine and opposite sines, and so do outputs, which leaves a quarter of the products.
#ifndef RADIX
#include "fft/native/arithmetic.cl"
#define RADIX 3
constant T2 roots_3[RADIX] = {0};
#endif

// A large one would not fit the registers, and would take long to compile.
#undef PRIME_LOOP
#if RADIX <= (VECTOR_WIDTH == 1 ? 61 : 19)
#define PRIME_LOOP UNROLL
#else
#define PRIME_LOOP KEEP_LOOP
#endif

INLINE void DFT(RADIX)(Complex x[RADIX]) {
  const Complex first = x[0];
  Complex sums[RADIX / 2 + 1], differences[RADIX / 2 + 1];
  UNROLL for (int j = 1; j <= RADIX / 2; ++j) {
    sums[j] = add(x[j], x[RADIX - j]);
    differences[j] = subtract(x[j], x[RADIX - j]);
    x[0] = add(x[0], sums[j]);
  }
  PRIME_LOOP for (int k = 1; k <= RADIX / 2; ++k) {
    constant T2* roots = JOIN(roots_, RADIX);
    Complex cosines = add_multiple(first, roots[k].x, sums[1]);
    Complex sines = make(roots[k].y * differences[1].re, roots[k].y * differences[1].im);
    int turn = k;
    UNROLL for (int j = 2; j <= RADIX / 2; ++j) {
      turn += turn + k < RADIX ? k : k - RADIX;
      cosines = add_multiple(cosines, roots[turn].x, sums[j]);
      sines = add_multiple(sines, roots[turn].y, differences[j]);
    }
    x[k] = subtract(cosines, times_minus_i(sines));
    x[RADIX - k] = add(cosines, times_minus_i(sines));
  }
}
