// Integers as residues, and back again by the Chinese remainder theorem.
//   PLANES     the initialisers of `planes`
//   MODULUS    the pieces of M, the product of the moduli
//
// A plane takes x + iy to x + sy modulo p. Since s^2 = -1 modulo p, that preserves products, so two
// planes, for s and -s, hold a complex product that would otherwise take three.
#pragma once
#include "gemm/native/tiles.cl"
#include "gemm/wide/sizes.h"
#ifndef PLANES
#define PLANES \
  { 241 }
#define MODULUS 241, 0, 0
#endif

typedef struct {
  uint modulus, reciprocal;  // p, between 65 and 256, and 2^38 / p rounded up.
  int weights[2][3];         // The residue of 1 in each limb, of x and of y.
  double pieces[2][3];       // What 1 in this plane adds to x and to y, modulo M.
} Plane;

constant Plane planes[] = {PLANES};
#define PLANE_COUNT ((int)(sizeof planes / sizeof planes[0]))
#define LIMB_MASK ((1 << LIMB_BITS) - 1)

// From 0 to p - 1, for -2^20 p <= x < 3 * 2^20 p.
INLINE int reduced(int x, int plane) {
  const uint positive = x + (planes[plane].modulus << 20);
  return positive - (mul_hi(positive, planes[plane].reciprocal) >> 6) * planes[plane].modulus;
}

INLINE int residue_of_sum(int sum, int plane) {
  return reduced((sum >> LIMB_BITS) * planes[plane].weights[0][1] + (sum & LIMB_MASK), plane);
}

// Of four integers of 56 bits or fewer.
typedef struct {
  int4 limbs[PARTS][3];
} FourIntegers;

// The residues that are nearest to 0.
INLINE char4 residues_of(const FourIntegers* integers, int plane) {
  const int middle = planes[plane].modulus / 2;
  int4 sums = middle;
  UNROLLED(int part = 0; part < PARTS; ++part) {
    UNROLLED(int limb = 0; limb < 3; ++limb)
    sums += integers->limbs[part][limb] * planes[plane].weights[part][limb];
  }
  return convert_char4((int4)(reduced(sums.x, plane), reduced(sums.y, plane),
                              reduced(sums.z, plane), reduced(sums.w, plane)) -
                       middle);
}

INLINE void set_part(FourIntegers* integers, int part, long4 values) {
  integers->limbs[part][0] = convert_int4(values & LIMB_MASK);
  integers->limbs[part][1] = convert_int4(values >> LIMB_BITS & LIMB_MASK);
  integers->limbs[part][2] = convert_int4(values >> 2 * LIMB_BITS);
}

// Four integers modulo M, as sums of residue times piece. Those stay under 2^53, and so are exact.
typedef struct {
  double4 pieces[3];
} FourRemainders;

INLINE void add_residues(FourRemainders* total, uchar4 residues, int plane, int part) {
  UNROLLED(int i = 0; i < 3; ++i)
  total->pieces[i] += convert_double4(residues) * planes[plane].pieces[part][i];
}

// The integers that lie within 0.499 M of 0. They are exact wherever a double can hold them.
INLINE double4 nearest_to_zero(const FourRemainders* total) {
  const double modulus[3] = {MODULUS}, base = 1L << PIECE_BITS;
  const double4 times =
      rint((total->pieces[2] * base + total->pieces[1]) * (1 / (modulus[2] * base + modulus[1])));
  const double4 high = (total->pieces[2] - times * modulus[2]) * base;
  const double4 middle = total->pieces[1] - times * modulus[1],
                low = total->pieces[0] - times * modulus[0];
  const double4 leading = high + middle, lost = (high - leading) + middle;
  return leading * base + (lost * base + low);
}
