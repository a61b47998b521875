// NumPy's arithmetic on T, which is float or double, with DIGITS bits of precision. OP(name) adds
// T's suffix to a name.
#ifndef T
#include "codegen/prelude.cl"
#define T float
#define DIGITS 24
#define OP(name) name##_f32
#endif
#include "codegen/ops_ordered.cl"

INLINE T OP(lowest)(void) { return -INFINITY; }
INLINE T OP(highest)(void) { return INFINITY; }

INLINE T OP(add)(T a, T b) { return a + b; }
INLINE T OP(subtract)(T a, T b) { return a - b; }
INLINE T OP(multiply)(T a, T b) { return a * b; }
INLINE T OP(divide)(T a, T b) { return a / b; }
INLINE T OP(negative)(T a) { return -a; }
INLINE T OP(abs)(T a) { return fabs(a); }
INLINE T OP(sqrt)(T a) { return sqrt(a); }
INLINE T OP(exp)(T a) { return exp(a); }
INLINE T OP(log)(T a) { return log(a); }
INLINE T OP(sin)(T a) { return sin(a); }
INLINE T OP(cos)(T a) { return cos(a); }
INLINE T OP(tan)(T a) { return tan(a); }
INLINE T OP(tanh)(T a) { return tanh(a); }
INLINE T OP(expm1)(T a) { return expm1(a); }
INLINE T OP(log1p)(T a) { return log1p(a); }
INLINE T OP(log2)(T a) { return log2(a); }
INLINE T OP(log10)(T a) { return log10(a); }
INLINE T OP(sinh)(T a) { return sinh(a); }
INLINE T OP(cosh)(T a) { return cosh(a); }
INLINE T OP(asin)(T a) { return asin(a); }
INLINE T OP(acos)(T a) { return acos(a); }
INLINE T OP(atan)(T a) { return atan(a); }
INLINE T OP(asinh)(T a) { return asinh(a); }
INLINE T OP(acosh)(T a) { return acosh(a); }
INLINE T OP(atanh)(T a) { return atanh(a); }
INLINE T OP(trunc)(T a) { return trunc(a); }
INLINE T OP(floor)(T a) { return floor(a); }
INLINE T OP(ceil)(T a) { return ceil(a); }
INLINE T OP(round)(T a) { return rint(a); }
INLINE T OP(atan2)(T a, T b) { return atan2(a, b); }
INLINE T OP(hypot)(T a, T b) { return hypot(a, b); }
INLINE T OP(pow)(T a, T b) { return b == 2 ? a * a : pow(a, b); }
INLINE uchar OP(isfinite)(T a) { return isfinite(a) != 0; }
INLINE uchar OP(isinf)(T a) { return isinf(a) != 0; }
INLINE uchar OP(signbit)(T a) { return signbit(a) != 0; }
INLINE T OP(sign)(T a) { return a != a ? a : (a > 0) - (a < 0); }
INLINE T OP(copysign)(T a, T b) { return copysign(a, b); }
INLINE T OP(nextafter)(T a, T b) { return nextafter(a, b); }

INLINE T OP(logaddexp)(T a, T b) {
  return a == b ? a + log((T)2) : OP(maximum)(a, b) + log1p(exp(-fabs(a - b)));
}

// fmod, with the infinite divisor that some drivers get wrong.
INLINE T OP(truncated_mod)(T a, T b) { return isinf(b) && isfinite(a) ? a : fmod(a, b); }

INLINE T OP(mod)(T a, T b) {
  const T rest = OP(truncated_mod)(a, b);
  if (rest == 0) return copysign((T)0, b);
  return (rest < 0) != (b < 0) ? rest + b : rest;
}

INLINE T OP(floor_divide)(T a, T b) {
  if (b == 0) return a / b;
  const T rest = OP(truncated_mod)(a, b);
  const T quotient = (a - rest) / b - (rest != 0 && (rest < 0) != (b < 0));
  if (quotient == 0) return copysign((T)0, a / b);
  return floor(quotient) + (quotient - floor(quotient) > 0.5f);
}

// Out of range, these give what x86 and hence NumPy does.
INLINE int OP(to_int)(T a) { return fabs(a) < 0x1p31f ? (int)a : INT_MIN; }
INLINE long OP(to_long)(T a) { return fabs(a) < 0x1p63f ? (long)a : LONG_MIN; }
INLINE ulong OP(to_ulong)(T a) {
  return a >= 0x1p63f ? OP(to_long)(a - 0x1p63f) ^ LONG_MIN : OP(to_long)(a);
}

INLINE ushort OP(to_half)(T a) {
  ushort bits;
  vstore_half_rte(a, 0, (private half*)&bits);
  return signbit(a) ? bits | HALF_SIGN : bits;
}

// The one operation that is not that of f32, rounded.
INLINE T OP(nextafter_half)(T a, T b) {
  if (!(a < b || a > b)) return a == b ? a : NAN;
  if (a == 0) return copysign((T)0x1p-24f, b);
  return half_to_float(OP(to_half)(a) + ((a < b) == (a > 0) ? 1 : -1));
}

INLINE T OP(fraction)(uint2 bits) {
  return (T)(upsample(bits.x, bits.y) >> (64 - DIGITS)) / (T)(1L << DIGITS);
}
INLINE T OP(uniform)(long index, ulong seed) { return OP(fraction)(philox(index, seed).xy); }

// Box and Muller's method. Drivers round log and sin differently, so both are summed as series.
INLINE T OP(normal)(long index, ulong seed) {
  const uint4 bits = philox(index, seed);
#if DIGITS > 24
  const T ln2 = M_LN2, pi = M_PI;
#else
  const T ln2 = M_LN2_F, pi = M_PI_F;
#endif
  int exponent;
  T mantissa = frexp(1 - OP(fraction)(bits.xy), &exponent);
  if (mantissa < 0.75f) mantissa *= 2, --exponent;
  const T ratio = (mantissa - 1) / (mantissa + 1);
  const T angle = (OP(fraction)(bits.zw) - 0.5f) * pi;
  T logarithm = 0, sine = 1;
#pragma unroll
  for (int term = DIGITS / 5 + 2; term > 0; --term) {
    logarithm = logarithm * ratio * ratio + (T)2 / (2 * term - 1);
    sine = 1 - sine * angle * angle * ((T)1 / (2 * term * (2 * term + 1)));
  }
  return sqrt(-2 * (logarithm * ratio + exponent * ln2)) * sine * angle;
}
