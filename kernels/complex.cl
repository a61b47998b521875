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
#define GPUCOMPUTE_COMPLEX_FUNCTIONS                                  \
  GPUCOMPUTE_COMPLEX(T) cmul(T a, T b) { return OP(multiply)(a, b); } \
  GPUCOMPUTE_COMPLEX(T) cdiv(T a, T b) { return OP(divide)(a, b); }   \
  GPUCOMPUTE_COMPLEX(T) cpow(T a, T b) { return OP(pow)(a, b); }      \
  GPUCOMPUTE_COMPLEX(T) cconj(T a) { return OP(conj)(a); }            \
  GPUCOMPUTE_COMPLEX(T) csqrt(T a) { return OP(sqrt)(a); }            \
  GPUCOMPUTE_COMPLEX(T) cexp(T a) { return OP(exp)(a); }              \
  GPUCOMPUTE_COMPLEX(T) clog(T a) { return OP(log)(a); }              \
  GPUCOMPUTE_COMPLEX(T) csin(T a) { return OP(sin)(a); }              \
  GPUCOMPUTE_COMPLEX(T) ccos(T a) { return OP(cos)(a); }              \
  GPUCOMPUTE_COMPLEX(T) ctan(T a) { return OP(tan)(a); }              \
  GPUCOMPUTE_COMPLEX(T) ctanh(T a) { return OP(tanh)(a); }            \
  GPUCOMPUTE_COMPLEX(PART) cabs(T a) { return OP(abs)(a); }           \
  GPUCOMPUTE_COMPLEX(PART) carg(T a) { return OP(angle)(a); }

#define T float2
#define PART float
#define PART_MAX FLT_MAX
#define OP(name) gpucompute_##name##_c64
#include "ops_complex.cl"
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
#include "ops_complex.cl"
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
