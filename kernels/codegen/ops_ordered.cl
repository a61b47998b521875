// Comparisons of a type T that C can compare. OP(name) adds T's suffix to a name.
#ifndef T
#include "codegen/prelude.cl"
#define T int
#define OP(name) name##_i32
#endif

INLINE T OP(one)(void) { return 1; }
INLINE uchar OP(less)(T a, T b) { return a < b; }
INLINE uchar OP(less_equal)(T a, T b) { return a <= b; }
INLINE uchar OP(equal)(T a, T b) { return a == b; }
INLINE uchar OP(not_equal)(T a, T b) { return a != b; }
INLINE uchar OP(isnan)(T a) { return a != a; }
INLINE T OP(minimum)(T a, T b) { return a < b || a != a ? a : b; }
INLINE T OP(maximum)(T a, T b) { return a > b || a != a ? a : b; }

INLINE bool OP(sorts_before)(T a, T b) { return a < b || (b != b && a == a); }
#include "codegen/search.cl"
