// Moves whole vectors between memory and lanes.
#pragma once
#include "fft/native/arithmetic.cl"

// PoCL's vloadn and vstoren move one element at a time.
typedef Real Unaligned __attribute__((aligned(sizeof(T))));
INLINE Real load_vector(global const T* from) { return *(global const Unaligned*)from; }
INLINE void store_vector(global T* to, Real values) { *(global Unaligned*)to = values; }

// Lane i of the result is lane INDEX(i) of a and b in a row. Swizzles would say the same in several
// steps, which LLVM then fails to join.
#define LIST_2(INDEX, from) INDEX(from), INDEX(from + 1)
#define LIST_4(INDEX, from) LIST_2(INDEX, from), LIST_2(INDEX, from + 2)
#define LIST_8(INDEX, from) LIST_4(INDEX, from), LIST_4(INDEX, from + 4)
#define LIST_16(INDEX, from) LIST_8(INDEX, from), LIST_8(INDEX, from + 8)
#define SHUFFLE(a, b, INDEX) __builtin_shufflevector(a, b, JOIN(LIST_, VECTOR_WIDTH)(INDEX, 0))

#define EVENS(i) (2 * (i))
#define ODDS(i) (2 * (i) + 1)
#define ZIP_LOW(i) ((i) / 2 + (i) % 2 * VECTOR_WIDTH)
#define ZIP_HIGH(i) (ZIP_LOW(i) + VECTOR_WIDTH / 2)
#define BACKWARD(i) (VECTOR_WIDTH - 1 - (i))

INLINE Complex unzip(Real low, Real high) {
  return make(SHUFFLE(low, high, EVENS), SHUFFLE(low, high, ODDS));
}

INLINE Complex load_complex(global const T* from) {
  return unzip(load_vector(from), load_vector(from + VECTOR_WIDTH));
}

INLINE void store_complex(global T* to, Complex values) {
  store_vector(to, SHUFFLE(values.re, values.im, ZIP_LOW));
  store_vector(to + VECTOR_WIDTH, SHUFFLE(values.re, values.im, ZIP_HIGH));
}

INLINE Complex reversed(Complex values) {
  return make(SHUFFLE(values.re, values.re, BACKWARD), SHUFFLE(values.im, values.im, BACKWARD));
}

// An element's row and column together are one binary number. Each round rotates it by one bit.
INLINE void transpose(Real rows[VECTOR_WIDTH]) {
  UNROLL for (int round = 1; round < VECTOR_WIDTH; round *= 2) {
    Real next[VECTOR_WIDTH];
    UNROLL for (int pair = 0; pair < VECTOR_WIDTH / 2; ++pair) {
      next[pair] = SHUFFLE(rows[2 * pair], rows[2 * pair + 1], EVENS);
      next[pair + VECTOR_WIDTH / 2] = SHUFFLE(rows[2 * pair], rows[2 * pair + 1], ODDS);
    }
    UNROLL for (int row = 0; row < VECTOR_WIDTH; ++row) rows[row] = next[row];
  }
}
