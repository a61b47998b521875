// What a CPU holds in two vector registers.
//   WIDTH  reals in a vector: 2, 4, 8 or 16
#pragma once
#include "gemm/native/operand.cl"
#ifndef WIDTH
#define WIDTH 8
#endif

#define STRIP_COLUMNS (2 * WIDTH / PARTS)

typedef JOIN(REAL, WIDTH) Vector;

// Adjacent elements of a row: reals, or the real parts and then the imaginary ones.
typedef union {
  Vector halves[2];
  Real reals[2 * WIDTH];
} Strip;

#if IS_HALF
#define LOAD_VECTOR(nth, at) JOIN(vload_half, WIDTH)(nth, at)
#define STORE_VECTOR(vector, nth, at) JOIN(JOIN(vstore_half, WIDTH), _rte)(vector, nth, at)
#else
#define LOAD_VECTOR(nth, at) JOIN(vload, WIDTH)(nth, (global const Real*)(at))
#define STORE_VECTOR(vector, nth, at) JOIN(vstore, WIDTH)(vector, nth, (global Real*)(at))
#endif

// Of two vectors as they lie in memory.
INLINE Strip strip_of(const Vector x, const Vector y) {
  if (PARTS == 1) return (Strip){{x, y}};
  return (Strip){{(Vector)(x.even, y.even), (Vector)(x.odd, y.odd)}};
}

INLINE Strip load_strip(global const Stored* at) {
  return strip_of(LOAD_VECTOR(0, at), LOAD_VECTOR(1, at));
}

// Left as a loop, it becomes masked loads.
INLINE Strip load_short_strip(global const Real* at, int count) {
  Strip stored;
  KEEP_LOOP for (int i = 0; i < 2 * WIDTH; ++i) stored.reals[i] = i < count * PARTS ? at[i] : 0;
  return strip_of(stored.halves[0], stored.halves[1]);
}

INLINE void store_strip(global Stored* at, const Strip strip) {
  Vector x = strip.halves[0], y = strip.halves[1];
  if (PARTS == 2) {
    x.even = strip.halves[0].lo, x.odd = strip.halves[1].lo;
    y.even = strip.halves[0].hi, y.odd = strip.halves[1].hi;
  }
  STORE_VECTOR(x, 0, at);
  STORE_VECTOR(y, 1, at);
}

INLINE Strip strip_times(const Strip strip, Factor factor) {
  const Vector x = strip.halves[0], y = strip.halves[1];
  if (PARTS == 1 || factor.y == 0) return (Strip){{x * factor.x, y * factor.x}};
  return (Strip){{x * factor.x - y * factor.y, y * factor.x + x * factor.y}};
}

INLINE Strip strip_plus(const Strip x, const Strip y) {
  return (Strip){{x.halves[0] + y.halves[0], x.halves[1] + y.halves[1]}};
}

INLINE Strip conjugate_strip_if(bool conjugates, const Strip strip) {
  return (Strip){{strip.halves[0], conjugates ? 0 - strip.halves[1] : strip.halves[1]}};
}

INLINE Value element_of(const Strip* strip, int nth) {
  return VALUE_OF(strip->reals[nth], strip->reals[WIDTH + nth]);
}

// Elements from the `count`th on are zero.
INLINE Strip gather_strip(const Operand from, long stride, int count) {
  if (from.kind == WIDE && stride == 1 && count >= STRIP_COLUMNS)
    return load_strip((global const Stored*)from.at);
  if (from.kind == WIDE && stride == 1 && !IS_HALF)
    return load_short_strip((global const Real*)from.at, count);
  Strip strip;
  UNROLLED(int nth = 0; nth < STRIP_COLUMNS; ++nth) {
    const Value value = value_at(from, min(nth, count - 1) * stride);
    UNROLLED(int part = 0; part < PARTS; ++part) {
      strip.reals[part * WIDTH + nth] = nth < count ? PART(value, part) : 0;
    }
  }
  return strip;
}
