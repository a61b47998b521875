// One stage of a line's transform, in place: it turns each stretch of RADIX * span values into
// RADIX stretches of `span`, which later stages transform apart. No butterfly touches another's
// values, so any number of workers may share them.
//
// The stages leave the spectrum in digit-reversed order. Transposed and run backward, they take
// their input in that order and give a spectrum in natural order.
#ifndef RADIX
#include "fft/native/arithmetic.cl"
#define RADIX 4
#endif

INLINE void JOIN(stage_, RADIX)(local Complex* line, uint worker, uint span,
                                global const T2* twiddles, bool is_transposed) {
  const uint step = place(span);
  KEEP_LOOP for (uint butterfly = worker; butterfly < WORK_POINTS / RADIX; butterfly += WORKERS) {
    const uint j = butterfly % span;
    local Complex* values = line + place(butterfly / span * span * RADIX + j);
    Complex x[RADIX];
    UNROLL for (uint q = 0; q < RADIX; ++q) x[q] = values[q * step];
    if (!is_transposed) DFT(RADIX)(x);
    UNROLL for (uint q = 1; q < RADIX; ++q) {
      if (span > 1) x[q] = multiply(x[q], spread((twiddles + j)[(q - 1) * span]));
    }
    if (is_transposed) DFT(RADIX)(x);
    UNROLL for (uint q = 0; q < RADIX; ++q) values[q * step] = x[q];
  }
}
