// Complex numbers for the FFT. On a CPU one holds a value from each of several lines, so that all
// arithmetic is on whole vectors and none shuffles.
#pragma once
#include "fft/native/constants.cl"

#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("unroll")
#define KEEP_LOOP _Pragma("unroll 1")
#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#define LARGER(a, b) ((a) > (b) ? (a) : (b))
#define DIVIDE_UP(a, b) (((a) + (b)-1) / (b))

typedef JOIN(T, 2) T2;
#if VECTOR_WIDTH == 1
typedef T Real;
#else
typedef JOIN(T, VECTOR_WIDTH) Real;
#endif
typedef struct __attribute__((aligned(2 * sizeof(Real)))) {
  Real re, im;
} Complex;

INLINE Complex make(Real re, Real im) { return (Complex){re, im}; }
INLINE Complex spread(T2 z) { return make(z.x, z.y); }
INLINE Complex add(Complex a, Complex b) { return make(a.re + b.re, a.im + b.im); }
INLINE Complex subtract(Complex a, Complex b) { return make(a.re - b.re, a.im - b.im); }
INLINE Complex conjugate(Complex a) { return make(a.re, -a.im); }
INLINE Complex times_minus_i(Complex a) { return make(a.im, -a.re); }
INLINE Complex multiply(Complex a, Complex b) {
  return make(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}
INLINE Complex add_multiple(Complex sum, T factor, Complex a) {
  return make(factor * a.re + sum.re, factor * a.im + sum.im);
}
// a * (1 + small), which rounds less than a product with a number near 1.
INLINE Complex nudge(Complex a, Complex small) { return add(a, multiply(a, small)); }

// dft_N(x) transforms the N values of x in place.
#define DFT(radix) JOIN(dft_, radix)

INLINE void dft_2(Complex x[2]) {
  const Complex sum = add(x[0], x[1]);
  x[1] = subtract(x[0], x[1]);
  x[0] = sum;
}

INLINE void dft_4(Complex x[4]) {
  const Complex even_sum = add(x[0], x[2]), even_difference = subtract(x[0], x[2]);
  const Complex odd_sum = add(x[1], x[3]), odd_difference = times_minus_i(subtract(x[1], x[3]));
  x[0] = add(even_sum, odd_sum);
  x[1] = add(even_difference, odd_difference);
  x[2] = subtract(even_sum, odd_sum);
  x[3] = subtract(even_difference, odd_difference);
}
