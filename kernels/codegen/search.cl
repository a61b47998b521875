// Binary search among values of a type T that has OP(sorts_before).
#ifndef T
#include "codegen/prelude.cl"
#define T int
#define OP(name) name##_i32
#define sorts_before_i32(a, b) ((a) < (b))
#endif

// How many elements of the row come before the value. With `right`, equal ones count too.
INLINE long OP(search)(global const T* row, T value, long length, long step, uchar right) {
  long low = 0;
  for (long high = length; low < high;) {
    const long middle = (low + high) >> 1;
    const T met = row[middle * step];
    if (right ? !OP(sorts_before)(value, met) : OP(sorts_before)(met, value)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}
