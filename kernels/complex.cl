// Complex arithmetic on float2 and double2, for `apply` and for users' kernels, which get it with
// `#include <gpucompute/complex.cl>`. These are the functions that expressions use.
#ifndef GPUCOMPUTE_COMPLEX_CL
#define GPUCOMPUTE_COMPLEX_CL

// The names that ops_complex.cl takes its type by may be the user's constants too.
#pragma push_macro("T")
#pragma push_macro("PART")
#pragma push_macro("PART_MAX")
#pragma push_macro("OP")
#pragma push_macro("INLINE")
#undef T
#undef PART
#undef PART_MAX
#undef OP
#undef INLINE
#define INLINE static inline __attribute__((always_inline, unused))

#define GPUCOMPUTE_COMPLEX(type) INLINE __attribute__((overloadable)) type

// OpenCL C would copy a real argument into both parts, so each real type has its own overload.
#define GPUCOMPUTE_EACH_REAL(make, ...)                                                           \
  make(int, __VA_ARGS__) make(uint, __VA_ARGS__) make(long, __VA_ARGS__) make(ulong, __VA_ARGS__) \
      make(float, __VA_ARGS__) GPUCOMPUTE_IF_F64(make(double, __VA_ARGS__))
#ifdef cl_khr_fp64
#define GPUCOMPUTE_IF_F64(...) __VA_ARGS__
#else
#define GPUCOMPUTE_IF_F64(...)
#endif
#define GPUCOMPUTE_MIXED(real, name)                                           \
  GPUCOMPUTE_COMPLEX(T) name(T a, real b) { return name(a, (T)((PART)b, 0)); } \
  GPUCOMPUTE_COMPLEX(T) name(real a, T b) { return name((T)((PART)a, 0), b); }
#define GPUCOMPUTE_REFUSED(real, name)                                                           \
  __attribute__((overloadable, unavailable("it takes a complex value, such as (float2)(x, 0)"))) \
  real                                                                                           \
  name(real a);

#define GPUCOMPUTE_BINARY(name, operation)                         \
  GPUCOMPUTE_COMPLEX(T) name(T a, T b) { return operation(a, b); } \
  GPUCOMPUTE_EACH_REAL(GPUCOMPUTE_MIXED, name)
#define GPUCOMPUTE_UNARY(result, name, operation)               \
  GPUCOMPUTE_COMPLEX(result) name(T a) { return operation(a); } \
  GPUCOMPUTE_EACH_REAL(GPUCOMPUTE_REFUSED, name)

#define GPUCOMPUTE_COMPLEX_FUNCTIONS    \
  GPUCOMPUTE_BINARY(cmul, OP(multiply)) \
  GPUCOMPUTE_BINARY(cdiv, OP(divide))   \
  GPUCOMPUTE_BINARY(cpow, OP(pow))      \
  GPUCOMPUTE_UNARY(T, cconj, OP(conj))  \
  GPUCOMPUTE_UNARY(T, csqrt, OP(sqrt))  \
  GPUCOMPUTE_UNARY(T, cexp, OP(exp))    \
  GPUCOMPUTE_UNARY(T, clog, OP(log))    \
  GPUCOMPUTE_UNARY(T, csin, OP(sin))    \
  GPUCOMPUTE_UNARY(T, ccos, OP(cos))    \
  GPUCOMPUTE_UNARY(T, ctan, OP(tan))    \
  GPUCOMPUTE_UNARY(T, ctanh, OP(tanh))  \
  GPUCOMPUTE_UNARY(PART, cabs, OP(abs)) \
  GPUCOMPUTE_UNARY(PART, carg, OP(angle))

#define T float2
#define PART float
#define PART_MAX FLT_MAX
#define OP(name) gpucompute_##name##_c64
#include "codegen/ops_complex.cl"
GPUCOMPUTE_COMPLEX_FUNCTIONS
#undef T
#undef PART
#undef PART_MAX
#undef OP

#ifdef cl_khr_fp64
#define T double2
#define PART double
#define PART_MAX DBL_MAX
#define OP(name) gpucompute_##name##_c128
#include "codegen/ops_complex.cl"
GPUCOMPUTE_COMPLEX_FUNCTIONS
#undef T
#undef PART
#undef PART_MAX
#undef OP
#endif

#undef INLINE
#pragma pop_macro("T")
#pragma pop_macro("PART")
#pragma pop_macro("PART_MAX")
#pragma pop_macro("OP")
#pragma pop_macro("INLINE")
#endif
