// The arithmetic of an expression. The library writes this file for each kernel; this one is for
// `a + 2 * row`.
#include "codegen/walk.cl"

#define T float
#define DIGITS 24
#define OP(name) name##_f32
#include "codegen/ops_real.cl"

#define RESULT_OP(name) name##_f32
typedef float Result;

INLINE Result formula(const Inputs in, const Scalars scalars) {
  const float v0 = in.x1;
  const float v1 = as_float((uint)scalars.words[0]);
  const float v2 = in.x2;
  const float v3 = multiply_f32(v1, v2);
  const float v4 = add_f32(v0, v3);
  return v4;
}
