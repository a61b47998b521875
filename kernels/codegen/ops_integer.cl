// NumPy's arithmetic on an integer type T, which wraps and never traps. WRAPPING is an unsigned
// type at least as wide as both T and int. OP(name) adds T's suffix to a name.
#ifndef T
#include "codegen/prelude.cl"
#define T int
#define WRAPPING uint
#define OP(name) name##_i32
#endif
#include "codegen/ops_ordered.cl"

INLINE bool OP(is_minus_one)(T a) { return a < 0 && a == (T)-1; }
INLINE T OP(lowest)(void) { return (T)-1 < 0 ? (T)((WRAPPING)1 << (8 * sizeof(T) - 1)) : 0; }
INLINE T OP(highest)(void) { return ~OP(lowest)(); }

INLINE T OP(add)(T a, T b) { return (WRAPPING)a + (WRAPPING)b; }
INLINE T OP(subtract)(T a, T b) { return (WRAPPING)a - (WRAPPING)b; }
INLINE T OP(multiply)(T a, T b) { return (WRAPPING)a * (WRAPPING)b; }
INLINE T OP(negative)(T a) { return -(WRAPPING)a; }
INLINE T OP(abs)(T a) { return (T)abs(a); }
INLINE T OP(sign)(T a) { return (a > 0) - (a < 0); }
INLINE uchar OP(isfinite)(T a) { return 1; }
INLINE uchar OP(isinf)(T a) { return 0; }

INLINE T OP(mod)(T a, T b) {
  if (b == 0 || OP(is_minus_one)(b)) return 0;
  const T rest = a % b;
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

INLINE T OP(floor_divide)(T a, T b) {
  if (b == 0) return 0;
  if (OP(is_minus_one)(b)) return OP(negative)(a);
  return a / b - (a % b != 0 && (a < 0) != (b < 0));
}

INLINE T OP(pow)(T a, T b) {
  if (b < 0 && a != 1 && !OP(is_minus_one)(a)) return 0;
  WRAPPING result = 1, square = a;
  for (WRAPPING bits = b; bits != 0; bits >>= 1, square *= square) {
    if (bits & 1) result *= square;
  }
  return result;
}

INLINE T OP(invert)(T a) { return ~a; }
INLINE T OP(bitwise_and)(T a, T b) { return a & b; }
INLINE T OP(bitwise_or)(T a, T b) { return a | b; }
INLINE T OP(bitwise_xor)(T a, T b) { return a ^ b; }
INLINE T OP(left_shift)(T a, T b) { return (WRAPPING)b < 8 * sizeof(T) ? (WRAPPING)a << b : 0; }
INLINE T OP(right_shift)(T a, T b) { return (WRAPPING)b < 8 * sizeof(T) ? a >> b : (T) - (a < 0); }
