// Loads and stores that tell the L2 cache what comes next, where the device can be told.
#pragma once
#include "fft/native/arithmetic.cl"

// A host's array need only be aligned for its parts. A GPU's buffers are aligned, and gain by it.
typedef T2 StoredT2 __attribute__((aligned(VECTOR_WIDTH > 1 ? sizeof(T) : sizeof(T2))));

#define PTX_TYPE_float ".v2.f32"
#define PTX_TYPE_double ".v2.f64"
#define PTX_REGISTER_float "f"
#define PTX_REGISTER_double "d"
#define PTX_TYPE JOIN(PTX_TYPE_, T)
#define PTX_REGISTER JOIN(PTX_REGISTER_, T)

// With `fetches_neighbours`, the cache gets all 256 bytes around it, for other work-groups.
INLINE T2 load_value(global const T* from, bool fetches_neighbours) {
#if HAS_PTX
  if (fetches_neighbours) {
    T re, im;
    asm("ld.global.L2::256B" PTX_TYPE " {%0, %1}, [%2];"
        : "=" PTX_REGISTER(re), "=" PTX_REGISTER(im)
        : "l"(from));
    return (T2)(re, im);
  }
#endif
  return *(global const StoredT2*)from;
}

// With `is_streamed`, it is the first to leave the cache.
INLINE void store_value(global T* to, T2 value, bool is_streamed) {
#if HAS_PTX
  if (is_streamed) {
    asm volatile("st.global.cs" PTX_TYPE " [%0], {%1, %2};" ::"l"(to), PTX_REGISTER(value.x),
                 PTX_REGISTER(value.y));
    return;
  }
#endif
  *(global StoredT2*)to = value;
}

#define CACHE_LINE (128 / sizeof(T))

INLINE void prefetch_line(global const T* from) {
#if HAS_PTX
  asm volatile("prefetch.global.L2 [%0];" ::"l"(from));
#else
  prefetch(from, 1);
#endif
}
