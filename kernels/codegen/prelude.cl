// What every elementwise formula may use, whatever its types.
#pragma once
#include "runtime/index_fault.h"

// NumPy rounds after each operation.
#pragma OPENCL FP_CONTRACT OFF

#define INLINE static inline __attribute__((always_inline))

// f16 lies in buffers as ushort and is computed as float, which needs no extension. NVIDIA's
// conversions drop the sign of a NaN, which signbit and copysign can see.
#define HALF_SIGN 0x8000U
INLINE float half_to_float(ushort bits) {
  return as_float(as_uint(vload_half(0, (const private half*)&bits)) | (bits & HALF_SIGN) << 16);
}

// The index from the start of its axis. A bad one gives -1, and the first of those is reported.
INLINE long check_index_i64(global IndexFault* log, long index, long length, int user) {
  const long from_start = index < 0 ? index + length : index;
  const bool is_good = (ulong)from_start < (ulong)length;
  if (!is_good && atomic_cmpxchg(&log->has_happened, 0, 1) == 0)
    log->user = user, log->index = index, log->length = length;
  return is_good ? from_start : -1;
}

// Philox4x32-10 (Salmon and others, 2011): 128 random bits for each pair of counter and seed.
INLINE uint4 philox(ulong counter, ulong seed) {
  uint4 x = (uint4)((uint)counter, (uint)(counter >> 32), 0, 0);
  uint2 key = (uint2)((uint)seed, (uint)(seed >> 32));
  for (int round = 0; round < 10; ++round) {
    const ulong first = (ulong)x.x * 0xD2511F53u;
    const ulong second = (ulong)x.z * 0xCD9E8D57u;
    x = (uint4)((uint)(second >> 32) ^ x.y ^ key.x, (uint)second, (uint)(first >> 32) ^ x.w ^ key.y,
                (uint)first);
    key += (uint2)(0x9E3779B9u, 0xBB67AE85u);
  }
  return x;
}
