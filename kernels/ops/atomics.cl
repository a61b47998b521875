// Additions that any number of work-items may make to one element at once.
//   HAS_PTX  1 if floating-point additions have an instruction
#pragma once
#include "codegen/prelude.cl"
#ifndef HAS_PTX
#define HAS_PTX 0
#endif
#define OVERLOADED INLINE __attribute__((overloadable))

// For a counter in local memory.
#define COUNT_ONE(counter) (GROUP == 1 ? ++*(counter) : atomic_add(counter, 1u))

// Sets *to to `value`, an expression over `old`, by compare-and-swap of its bits.
#define UPDATE(type, word, family, to, value)                               \
  for (word bits = family##_add((volatile global word*)(to), 0);;) {        \
    const type old = as_##type(bits);                                       \
    const word wanted = as_##word(value), expected = bits;                  \
    if (wanted == expected) break;                                          \
    bits = family##_cmpxchg((volatile global word*)(to), expected, wanted); \
    if (bits == expected) break;                                            \
  }

OVERLOADED void add_to(global uint* to, uint value) { atomic_add(to, value); }
OVERLOADED void add_to(global int* to, int value) { atomic_add(to, value); }

// Each half on its own, since OpenCL 1.2 promises no more. Only the final sum is ever read.
OVERLOADED void add_to(global ulong* to, ulong value) {
  volatile global uint* halves = (volatile global uint*)to;
  const uint low = value, carry = atomic_add(halves, low) + low < low, high = (value >> 32) + carry;
  if (high != 0) atomic_add(halves + 1, high);
}
OVERLOADED void add_to(global long* to, long value) { add_to((global ulong*)to, (ulong)value); }

OVERLOADED void add_to(global float* to, float value) {
#if HAS_PTX
  asm volatile("red.global.add.f32 [%0], %1;" ::"l"(to), "f"(value));
#else
  UPDATE(float, uint, atomic, to, old + value)
#endif
}
OVERLOADED void add_to(global float2* to, float2 value) {
  add_to((global float*)to, value.x);
  add_to((global float*)to + 1, value.y);
}

#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#ifdef cl_khr_fp64
OVERLOADED void add_to(global double* to, double value) {
#if HAS_PTX
  asm volatile("red.global.add.f64 [%0], %1;" ::"l"(to), "d"(value));
#else
  UPDATE(double, ulong, atom, to, old + value)
#endif
}
OVERLOADED void add_to(global double2* to, double2 value) {
  add_to((global double*)to, value.x);
  add_to((global double*)to + 1, value.y);
}
#endif
#endif
