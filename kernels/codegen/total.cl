// A reduction's running result, for any kernel that reduces a formula's values.
//   REDUCTION  SUM, PRODUCT, MIN or MAX
//   PLACE      if defined, the operand that numbers the element (argmin, argmax)
#pragma once
#ifndef RESULT_OP
#include "codegen/formula.cl"
#endif
#define SUM 0
#define MIN 1
#define MAX 2
#define PRODUCT 3
#ifndef REDUCTION
#define REDUCTION SUM
#endif

typedef struct {
  Result value;
#ifdef PLACE
  long place;
#endif
} Total;

INLINE Total nothing(void) {
  Total total;
  total.value = REDUCTION == SUM       ? (Result)(0)
                : REDUCTION == PRODUCT ? RESULT_OP(one)()
                : REDUCTION == MIN     ? RESULT_OP(highest)()
                                       : RESULT_OP(lowest)();
#ifdef PLACE
  total.place = LONG_MAX;
#endif
  return total;
}

INLINE Total combine(Total a, Total b) {
#ifdef PLACE
  const bool a_is_nan = RESULT_OP(isnan)(a.value), b_is_nan = RESULT_OP(isnan)(b.value);
  const bool b_is_better =
      REDUCTION == MIN ? RESULT_OP(less)(b.value, a.value) : RESULT_OP(less)(a.value, b.value);
  const bool are_level = (a_is_nan & b_is_nan) | RESULT_OP(equal)(a.value, b.value);
  const bool b_wins = (!a_is_nan & (b_is_nan | b_is_better)) | (are_level & (b.place < a.place));
  a.value = b_wins ? b.value : a.value;
  a.place = b_wins ? b.place : a.place;
#elif REDUCTION == SUM
  a.value = RESULT_OP(add)(a.value, b.value);
#elif REDUCTION == PRODUCT
  a.value = RESULT_OP(multiply)(a.value, b.value);
#else
  a.value = REDUCTION == MIN ? RESULT_OP(minimum)(a.value, b.value)
                             : RESULT_OP(maximum)(a.value, b.value);
#endif
  return a;
}

// The same with fewer comparisons, if `b` comes later than `a` or `a` is nothing.
INLINE Total extend(Total a, Total b) {
#ifdef PLACE
  const bool b_is_no_better = REDUCTION == MIN ? RESULT_OP(less_equal)(a.value, b.value)
                                               : RESULT_OP(less_equal)(b.value, a.value);
  const bool b_wins = (!RESULT_OP(isnan)(a.value) & !b_is_no_better) | (b.place < a.place);
  a.value = b_wins ? b.value : a.value;
  a.place = b_wins ? b.place : a.place;
  return a;
#else
  return combine(a, b);
#endif
}
