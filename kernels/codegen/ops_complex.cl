// NumPy's arithmetic on T, which is float2 or double2 with parts of type PART, whose largest value
// is PART_MAX. OP(name) adds T's suffix to a name.
#ifndef T
#include "codegen/prelude.cl"
#define T float2
#define PART float
#define PART_MAX FLT_MAX
#define OP(name) name##_c64
#endif

INLINE T OP(one)(void) { return (T)(1, 0); }
INLINE T OP(lowest)(void) { return (T)(-INFINITY); }
INLINE T OP(highest)(void) { return (T)(INFINITY); }

// For a user's formula: C would copy a real result into both parts.
INLINE __attribute__((overloadable)) T OP(as_complex)(T a) { return a; }
INLINE __attribute__((overloadable)) T OP(as_complex)(PART a) { return (T)(a, 0); }

INLINE PART OP(real)(T a) { return a.x; }
INLINE PART OP(imag)(T a) { return a.y; }
INLINE PART OP(angle)(T a) { return atan2(a.y, a.x); }
INLINE T OP(conj)(T a) { return (T)(a.x, -a.y); }
INLINE T OP(times_i)(T a) { return (T)(-a.y, a.x); }
INLINE T OP(add)(T a, T b) { return a + b; }
INLINE T OP(subtract)(T a, T b) { return a - b; }
INLINE T OP(multiply)(T a, T b) { return (T)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
INLINE T OP(negative)(T a) { return -a; }
INLINE T OP(round)(T a) { return rint(a); }
INLINE uchar OP(isnan)(T a) { return a.x != a.x || a.y != a.y; }
INLINE uchar OP(isfinite)(T a) { return isfinite(a.x) && isfinite(a.y); }
INLINE uchar OP(isinf)(T a) { return isinf(a.x) || isinf(a.y); }
INLINE PART OP(larger_part)(T a) { return fmax(fabs(a.x), fabs(a.y)); }

INLINE PART OP(abs)(T a) {
  const PART larger = OP(larger_part)(a);
  if (sizeof(PART) == 4) {
    // With no branch, not even that in sqrt, a work-item's elements need not wait for each other.
    // A power of 16 brings it near 1, where FLT_MIN changes no square but 0, whose root underflows.
    const uint exponent = as_uint((float)larger) & 0x7E000000;
    a *= as_float(0x7E800000 - exponent);
    const PART square = fma(a.x, a.x, fma(a.y, a.y, (PART)FLT_MIN)), reciprocal = rsqrt(square);
    const PART guess = square * reciprocal,
               root = fma(fma(-guess, guess, square), reciprocal / 2, guess);
    return larger == INFINITY ? larger : root * as_float(exponent | 0x00800000);
  }
  return larger > 0x1p-50f && larger < 0x1p50f ? sqrt(fma(a.x, a.x, a.y * a.y)) : hypot(a.x, a.y);
}

INLINE PART OP(abs_squared)(T a) { return OP(isinf)(a) ? INFINITY : fma(a.x, a.x, a.y * a.y); }

INLINE T OP(sign)(T a) {
  if (isinf(a.x) != isinf(a.y))
    return isinf(a.x) ? (T)(copysign((PART)1, a.x), 0) : (T)(0, copysign((PART)1, a.y));
  const PART larger = OP(larger_part)(a);
  if (larger == 0 && !OP(isnan)(a)) return (T)(0);
  a *= larger > 0x1p100f ? (PART)0x1p-60f : (larger < 0x1p-100f ? (PART)0x1p60f : 1);
  return a / OP(abs)(a);
}

// Complex numbers sort by their real parts first.
INLINE uchar OP(equal)(T a, T b) { return a.x == b.x && a.y == b.y; }
INLINE uchar OP(not_equal)(T a, T b) { return !OP(equal)(a, b); }
INLINE uchar OP(less)(T a, T b) {
  return a.x == b.x ? a.y < b.y : a.x < b.x && a.y == a.y && b.y == b.y;
}
INLINE uchar OP(less_equal)(T a, T b) { return OP(less)(a, b) || OP(equal)(a, b); }
INLINE T OP(minimum)(T a, T b) { return OP(isnan)(a) || OP(less_equal)(a, b) ? a : b; }
INLINE T OP(maximum)(T a, T b) { return OP(isnan)(a) || OP(less_equal)(b, a) ? a : b; }

// Values with a NaN come last, and last of all those that have it in the real part.
INLINE bool OP(sorts_before)(T a, T b) {
  const int a_nans = 2 * (a.x != a.x) + (a.y != a.y), b_nans = 2 * (b.x != b.x) + (b.y != b.y);
  return a_nans != b_nans ? a_nans < b_nans : a.x < b.x || (!(a.x > b.x) && a.y < b.y);
}
#include "codegen/search.cl"

// Smith's method, which never squares a part.
INLINE T OP(divide)(T a, T b) {
  if (b.x == 0 && b.y == 0) return a / (PART)0;
  if (fmax(OP(larger_part)(a), OP(larger_part)(b)) > PART_MAX / 2) a *= (PART)0.5f, b *= (PART)0.5f;
  if (fabs(b.x) < fabs(b.y)) a = OP(times_i)(a), b = OP(times_i)(b);
  const PART ratio = b.y / b.x;
  return (T)(a.x + a.y * ratio, a.y - a.x * ratio) / (b.x + b.y * ratio);
}

INLINE T OP(sqrt)(T a) {
  if (isinf(a.y)) return (T)(INFINITY, a.y);
  if (a.x == 0 && a.y == 0) return (T)(0, a.y);
  const PART scale = OP(larger_part)(a) > 1 ? 0.5f : 0x1p30f;
  const T scaled = a * (scale * scale);
  const PART root = sqrt((fabs(scaled.x) + OP(abs)(scaled)) / 2) / scale;
  const PART other = fabs(a.y) / (2 * root);
  return a.x >= 0 ? (T)(root, copysign(other, a.y)) : (T)(other, copysign(root, a.y));
}

// factor * exp(power), also where only the product is in range. An exact zero wins over an
// infinity.
INLINE PART OP(grown)(PART factor, PART power) {
  if (factor == 0 && power == power) return factor;
  if (!(power > 80)) return factor * exp(power);
  const PART root = exp(power / 4);
  return factor * root * root * root * root;
}

// Past 20, cosh and sinh are half of exp to the last bit.
INLINE PART OP(times_cosh)(PART factor, PART a) {
  if (factor == 0) return factor;
  if (!(fabs(a) > 20)) return factor * cosh(a);
  const PART root = exp(fabs(a) / 2);
  if (!isinf(root)) return factor * root * (root / 2);
  return OP(grown)(OP(grown)(factor, fabs(a) / 2) / 2, fabs(a) / 2);
}
INLINE PART OP(times_sinh)(PART factor, PART a) {
  if (a == 0 && factor != factor) return a;
  return fabs(a) > 20 || factor == 0 ? OP(times_cosh)(factor * copysign((PART)1, a), a)
                                     : factor * sinh(a);
}

INLINE T OP(exp)(T a) {
  if (isinf(a.x) && !isfinite(a.y)) return a.x < 0 ? (T)(0) : (T)(a.x, NAN);
  return (T)(OP(grown)(cos(a.y), a.x), a.y == 0 ? a.y : OP(grown)(sin(a.y), a.x));
}

// The rounded sum, and exactly what rounding lost (Knuth).
INLINE T OP(two_sum)(PART a, PART b) {
  const PART sum = a + b, b_share = sum - a;
  return (T)(sum, (a - (sum - b_share)) + (b - b_share));
}

// |a|^2 - 1. On the unit circle nearly all of it cancels, so every rounding error is carried along.
INLINE PART OP(norm_minus_one)(T a) {
  const T squares = a * a;
  const T lost = fma(a, a, -squares);
  const T first = OP(two_sum)(squares.x, -1), second = OP(two_sum)(first.x, squares.y);
  const T errors = OP(two_sum)(first.y, second.y), losses = OP(two_sum)(lost.x, lost.y);
  const T small = OP(two_sum)(errors.x, losses.x);
  return (second.x + small.x) + (small.y + errors.y + losses.y);
}

INLINE T OP(log)(T a) {
  // Scaling keeps the modulus from overflowing, and from losing bits as a subnormal.
  const PART larger = OP(larger_part)(a);
  const PART scale = larger > PART_MAX / 2 ? 0.5f : (larger < 0x1p-100f ? 0x1p60f : 1);
  const PART size = OP(abs)(a * scale);
  const bool is_near_one = size > 0.7f && size < 1.4f;
  return (T)(is_near_one ? log1p(OP(norm_minus_one)(a)) / 2 : log(size) - log(scale), OP(angle)(a));
}

INLINE T OP(log2)(T a) { return OP(log)(a) / log((PART)2); }
INLINE T OP(log10)(T a) { return OP(log)(a) / log((PART)10); }

INLINE T OP(log1p)(T a) {
  if (!(OP(abs)(a) < 0.5f)) return OP(log)((T)(1 + a.x, a.y));
  return (T)(log1p(fma(a.y, a.y, a.x * (2 + a.x))) / 2, atan2(a.y, 1 + a.x));
}

INLINE T OP(expm1)(T a) {
  if (!(fabs(a.x) < 1)) return OP(exp)(a) - (T)(1, 0);
  const PART half_sine = sin(a.y / 2);
  return (T)(expm1(a.x) * cos(a.y) - 2 * half_sine * half_sine, exp(a.x) * sin(a.y));
}

INLINE T OP(sin)(T a) {
  if (isinf(a.y) && !isfinite(a.x)) return (T)(NAN, INFINITY);
  return (T)(OP(times_cosh)(sin(a.x), a.y), OP(times_sinh)(cos(a.x), a.y));
}
INLINE T OP(cos)(T a) {
  if (isinf(a.y) && !isfinite(a.x)) return (T)(INFINITY, NAN);
  return (T)(OP(times_cosh)(cos(a.x), a.y), -OP(times_sinh)(sin(a.x), a.y));
}

INLINE T OP(sinh)(T a) { return -OP(times_i)(OP(sin)(OP(times_i)(a))); }
INLINE T OP(cosh)(T a) { return OP(cos)(OP(times_i)(a)); }

// Kahan's formula.
INLINE T OP(tanh)(T a) {
  // On an axis, a NaN in one part leaves the other's zero alone.
  if (a.x == 0) return (T)(a.x, tan(a.y));
  if (a.y == 0) return (T)(tanh(a.x), a.y);
  if (fabs(a.x) > 20 && (isinf(a.x) || isfinite(a.y))) {
    const PART decay = exp(-fabs(a.x));
    return (T)(copysign((PART)1, a.x), isinf(a.x) ? 0 : 4 * sin(a.y) * cos(a.y) * decay * decay);
  }
  const PART t = tan(a.y), s = sinh(a.x), beta = 1 + t * t;
  return (T)(beta * sqrt(1 + s * s) * s, t) / (1 + beta * s * s);
}
INLINE T OP(tan)(T a) { return -OP(times_i)(OP(tanh)(OP(times_i)(a))); }

INLINE T OP(pow)(T a, T b) {
  const T one = OP(one)();
  if (b.x == 0 && b.y == 0) return one;
  if (a.x == 0 && a.y == 0) return b.x > 0 ? (T)(0) : (T)(NAN);
  if (b.y != 0 || b.x != rint(b.x) || fabs(b.x) >= 100) return OP(exp)(OP(multiply)(b, OP(log)(a)));
  T result = a;
  for (int bits = (int)fabs(b.x) - 1; bits != 0; bits >>= 1, a = OP(multiply)(a, a)) {
    if (bits & 1) result = OP(multiply)(result, a);
  }
  return b.x < 0 ? OP(divide)(one, result) : result;
}

// The inverse functions follow Kahan, "Branch cuts for complex elementary functions". On a cut, the
// sign of a zero picks the side. Far out, the roots would overflow and a logarithm is as good.
INLINE bool OP(is_far_out)(T a) { return OP(larger_part)(a) > 0x1p40f; }
INLINE PART OP(log_of_twice)(T a) { return log(hypot(a.x / 2, a.y / 2)) + log((PART)4); }

INLINE T OP(asin)(T a) {
  if (OP(is_far_out)(a)) return (T)(atan2(a.x, fabs(a.y)), copysign(OP(log_of_twice)(a), a.y));
  if (a.x == 0 && a.y != a.y) return a;
  const T below = OP(sqrt)((T)(1 - a.x, -a.y)), above = OP(sqrt)((T)(1 + a.x, a.y));
  return (T)(atan2(a.x, below.x * above.x - below.y * above.y),
             asinh(below.x * above.y - below.y * above.x));
}

INLINE T OP(acos)(T a) {
  if (OP(is_far_out)(a)) return (T)(atan2(fabs(a.y), a.x), -copysign(OP(log_of_twice)(a), a.y));
  if (a.x == 0 && a.y != a.y) return (T)(acos(a.x), a.y);
  const T below = OP(sqrt)((T)(1 - a.x, -a.y)), above = OP(sqrt)((T)(1 + a.x, a.y));
  return (T)(2 * atan2(below.x, above.x), asinh(above.x * below.y - above.y * below.x));
}

INLINE T OP(atanh)(T a) {
  const PART x = fabs(a.x), y = fabs(a.y), right_angle = acos((PART)0);
  T magnitudes;
  if (OP(is_far_out)(a)) {
    const PART size = hypot(x / 2, y / 2);
    magnitudes =
        (T)(isinf(size) ? 0 : x / 4 / size / size, isnan(x + y) && !isinf(y) ? NAN : right_angle);
  } else if (x == 1 && y < 0x1p-40f) {
    magnitudes = (T)((log((PART)2) - log(y)) / 2, y == 0 ? 0 : right_angle / 2);
  } else {
    magnitudes = (T)(x == 0 ? 0 : log1p(4 * x / ((1 - x) * (1 - x) + y * y)) / 4,
                     atan2(2 * y, (1 - x) * (1 + x) - y * y) / 2);
  }
  return copysign(magnitudes, a);
}

INLINE T OP(atan)(T a) { return -OP(times_i)(OP(atanh)(OP(times_i)(a))); }
INLINE T OP(asinh)(T a) { return -OP(times_i)(OP(asin)(OP(times_i)(a))); }
INLINE T OP(acosh)(T a) {
  const T turned = OP(acos)(a);
  return (T)(fabs(turned.y), copysign(turned.x, a.y));
}
