// Real values as unsigned keys that sort as the values do. It is all done on their bits, so a
// device needs no arithmetic for the type.
//   BITS      the unsigned type of the values' size
//   ENCODING  BOOLEAN, UNSIGNED, SIGNED or FLOATING
#pragma once
#include "codegen/prelude.cl"
#include "ops/jobs.h"
#define BOOLEAN 0
#define UNSIGNED 1
#define SIGNED 2
#define FLOATING 3
#ifndef BITS
#define BITS uint
#define ENCODING FLOATING
#endif

typedef BITS Bits;
#define TOP_BIT ((Bits)((Bits)1 << (8 * sizeof(Bits) - 1)))
#define INFINITE_BITS (sizeof(Bits) == 2 ? 0x7C00 : sizeof(Bits) == 4 ? 0x7F800000 : 0x7FFUL << 52)

// Both zeros get one key, and every NaN the highest.
INLINE Bits key_of(Bits value) {
  if (ENCODING == BOOLEAN) return value != 0;
  if (ENCODING != FLOATING) return ENCODING == SIGNED ? value ^ TOP_BIT : value;
  const Bits magnitude = value & (TOP_BIT - 1);
  if (magnitude > (Bits)INFINITE_BITS) return ~(Bits)0;
  return value & TOP_BIT ? TOP_BIT - magnitude : TOP_BIT + magnitude;
}

INLINE Bits value_of(Bits key) {
  if (ENCODING != FLOATING) return key_of(key);
  return key & TOP_BIT ? key - TOP_BIT : TOP_BIT | (TOP_BIT - key);
}

INLINE uint digit_of(Bits value, uint shift) { return (key_of(value) >> shift) & (radix - 1); }
