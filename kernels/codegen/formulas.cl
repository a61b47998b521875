// Several formulas that share their operands. The library writes this file for each kernel that has
// them; this one is for `ifft(fft(a) * row)`, with the `taps` that a stencil would add.
#include "codegen/walk.cl"

#define T float2
#define PART float
#define PART_MAX FLT_MAX
#define OP(name) name##_c64
#include "codegen/ops_complex.cl"
#undef T

#define RESULT_OP(name) name##_c64
typedef float2 Result;

#define INPUTS_OF_before(X) X(1, float, float, VALUE, PACKED)
INLINE float2 before(const Inputs in, const Scalars scalars) { return (float2)(in.x1, 0); }

#define INPUTS_OF_between(X) X(2, float, float, VALUE, PACKED)
INLINE float2 between(const Inputs in, const Scalars scalars, float2 carried) {
  return multiply_c64(carried, (float2)(in.x2, 0));
}

#define INPUTS_OF_taps INPUTS_OF_before
#define taps before

#define INPUTS_OF_after(X)
INLINE float2 after(const Inputs in, const Scalars scalars, float2 carried) { return carried; }
