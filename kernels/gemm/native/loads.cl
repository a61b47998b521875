// Loads that can all be in flight together. With the condition in OpenCL C, NVIDIA's compiler
// waits for each f16, to convert it, before it loads the next.
#pragma once
#include "gemm/native/operand.cl"

#define PTX_REAL_float ".f32"
#define PTX_REAL_double ".f64"
#define PTX_REGISTER_float "+f"
#define PTX_REGISTER_double "+d"
#define PTX_REAL JOIN(PTX_REAL_, REAL)
#define PTX_REGISTER JOIN(PTX_REGISTER_, REAL)

#if IS_HALF
#define PTX_LOAD(load) \
  ".reg .b16 bits; mov.b16 bits, 0;" load ".b16 bits, [%2]; cvt.f32.f16 %0, bits;"
#elif PARTS == 1
#define PTX_LOAD(load) load PTX_REAL " %0, [%2];"
#else
#define PTX_LOAD(load) load ".v2" PTX_REAL " {%0, %1}, [%2];"
#endif

// It reads nothing unless `index` is under `count`. A streamed value is the first to leave the
// caches.
INLINE Value load_or_zero(const Operand from, int index, int count, bool is_streamed) {
#if GENERATION != 0
#define LOAD(hint)                                                                             \
  asm volatile(                                                                                \
      "{.reg .pred inside; setp.lt.s32 inside, %3, %4;" PTX_LOAD("@inside ld.global" hint) "}" \
      : PTX_REGISTER(real), PTX_REGISTER(imaginary)                                            \
      : "l"(from.at), "r"(index), "r"(count))
  if (from.kind == WIDE) {
    Real real = 0, imaginary = 0;
    if (is_streamed) {
      LOAD(".cs");
    } else {
      LOAD(".nc");
    }
    return VALUE_OF(real, imaginary);
  }
#undef LOAD
#endif
  return index < count ? value_at(from, 0) : 0;
}
