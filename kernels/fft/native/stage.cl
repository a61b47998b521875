// A butterfly of one stage of a line's transform, in place. A stage turns each stretch of
// RADIX * span values into RADIX stretches of `span`, which later stages transform apart. No
// butterfly touches another's values, so any number of work-items may share them.
//
// The stages leave the spectrum in digit-reversed order. Transposed and run backward, they take
// their input in that order and give a spectrum in natural order.
#ifndef RADIX
#include "fft/native/arithmetic.cl"
#define RADIX 4
#endif

// Multiplies x[q] by w^q, which lies at twiddles[(q - 1) * span]. Where a GPU's work-items each
// need others, a product of two is faster than a load.
INLINE void JOIN(twiddle_, RADIX)(Complex x[RADIX], global const T2* twiddles, uint span) {
  if (span == 1) return;
  UNROLL for (uint q = 1; q < RADIX; ++q) {
    const uint rest = VECTOR_WIDTH == 1 && span >= 8 && q > 4 ? q % 4 : 0;
    Complex twiddle = spread(twiddles[(q - rest - 1) * span]);
    if (rest != 0) twiddle = multiply(twiddle, spread(twiddles[(rest - 1) * span]));
    x[q] = multiply(x[q], twiddle);
  }
}

INLINE void JOIN(forward_, RADIX)(local Complex* values, uint step, global const T2* twiddles,
                                  uint span) {
  Complex x[RADIX];
  UNROLL for (uint q = 0; q < RADIX; ++q) x[q] = values[q * step];
  DFT(RADIX)(x);
  JOIN(twiddle_, RADIX)(x, twiddles, span);
  UNROLL for (uint q = 0; q < RADIX; ++q) values[q * step] = x[q];
}

INLINE void JOIN(transposed_, RADIX)(local Complex* values, uint step, global const T2* twiddles,
                                     uint span) {
  Complex x[RADIX];
  UNROLL for (uint q = 0; q < RADIX; ++q) x[q] = values[q * step];
  JOIN(twiddle_, RADIX)(x, twiddles, span);
  DFT(RADIX)(x);
  UNROLL for (uint q = 0; q < RADIX; ++q) values[q * step] = x[q];
}

// The middle of a convolution: the last stage, the conjugate of the product with a filter, and the
// first stage back. The order of the bins does not matter to a product, so nothing is reordered.
INLINE void JOIN(filter_, RADIX)(local Complex* values, global const T2* filter, uint step) {
  Complex x[RADIX];
  UNROLL for (uint q = 0; q < RADIX; ++q) x[q] = values[q];
  DFT(RADIX)(x);
  UNROLL for (uint q = 0; q < RADIX; ++q) x[q] =
      conjugate(multiply(x[q], spread(filter[q * step])));
  DFT(RADIX)(x);
  UNROLL for (uint q = 0; q < RADIX; ++q) values[q] = x[q];
}
