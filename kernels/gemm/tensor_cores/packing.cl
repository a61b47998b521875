// `scan` finds a power of two for each row of A and column of B. `pack` scales by it, and splits
// each value into high + low / 2^11.
#pragma once
#include "gemm/tensor_cores/packed.cl"

#define CHUNK_ELEMENTS (8 / PARTS)
#define EACH_ELEMENT UNROLLED(int i = 0; i < CHUNK_ELEMENTS; ++i)

// A work-item of scan and pack takes one chunk of one line from each block of a slab.
typedef struct {
  long batch, line, first_block;
  uint chunk;
  bool is_b;
} Share;

INLINE Share share_of(const Factors factors, const Factor factor, uint group) {
  Share share;
  share.is_b = group >= factors.a.groups;
  group -= share.is_b ? factors.a.groups : 0;
  const uint slabs = (uint)(blocks_of(factor) + factor.slab - 1) / (uint)factor.slab,
             bands = factor.padded_lines / BAND_LINES;
  share.first_block = (long)(group % slabs) * factor.slab;
  share.line = (long)(group / slabs % bands) * BAND_LINES + get_local_id(0) / CHUNKS;
  share.batch = group / slabs / bands;
  share.chunk = get_local_id(0) % CHUNKS;
  return share;
}

// Zero outside the matrix. No branch surrounds the load, so that several can be in flight.
INLINE float2 element(global const Stored* matrix, const Factor factor, const Share share, long k) {
  const bool exists = share.line < factor.lines && k < factor.depth;
  const long at = factor.offset + share.batch * factor.batch_stride +
                  share.line * factor.line_stride + k * factor.depth_stride;
  const float2 value = READ(matrix, exists ? at : factor.offset);
  return exists ? value : 0;
}

INLINE long first_element(const Share share, long block) {
  return ((share.first_block + block) * CHUNKS + share.chunk) * CHUNK_ELEMENTS;
}

// The exponent that balancing adds at this k. It drops a value that only meets zeros.
INLINE int balance(float2* value, global const int* statistics, const Factors factors,
                   const Factor factor, const Share share, long k) {
  if (k >= factor.depth) return 0;
  const int in_a = statistics[factors.a.depth_exponents + k],
            in_b = statistics[factors.b.depth_exponents + k];
  if (in_a == 0 || in_b == 0) *value = 0;
  return (share.is_b ? in_a - in_b : in_b - in_a) / 2;
}

// The bits of the larger part's magnitude, which are in the same order as the magnitudes.
INLINE uint size_of(float2 value) {
  const uint2 bits = as_uint2(value) & 0x7FFFFFFF;
  return max(bits.x, bits.y);
}

// 0 for 0, and INT_MAX for what is not finite.
INLINE int biased_exponent(uint size, int shift) {
  if (size == 0 || size >= 0x7F800000) return size == 0 ? 0 : INT_MAX;
  return (size >> 23 ? (int)(size >> 23) - 127 : -118 - (int)clz(size)) + shift + BIAS;
}

INLINE int scan_slab(global const Stored* matrix, const Factor factor, const Share share) {
  uint largest = 0;
  for (int first = 0; first < factor.slab; first += SCAN_SLAB) {
    UNROLLED(int block = 0; block < SCAN_SLAB; ++block) {
      EACH_ELEMENT {
        const long k = first_element(share, first + block) + i;
        largest = max(largest, size_of(element(matrix, factor, share, k)));
      }
    }
  }
  return biased_exponent(largest, 0);
}

INLINE int scan_balanced_slab(global const Stored* matrix, global const int* statistics,
                              const Factors factors, const Factor factor, const Share share) {
  int largest = 0;
  for (int block = 0; block < factor.slab; ++block) {
    EACH_ELEMENT {
      const long k = first_element(share, block) + i;
      float2 value = element(matrix, factor, share, k);
      const int shift = balance(&value, statistics, factors, factor, share, k);
      largest = max(largest, biased_exponent(size_of(value), shift));
    }
  }
  return largest;
}

#define FACTOR_OF(group)                                \
  Factor factor = factors.a;                            \
  if ((group) >= factors.a.groups) factor = factors.b;  \
  const Share share = share_of(factors, factor, group); \
  global const Stored* matrix = share.is_b ? b : a

// Finds each line's largest exponent. With `pools`, over all batches together.
kernel __attribute__((reqd_work_group_size(SPLIT_GROUP, 1, 1))) void scan(global const Stored* a,
                                                                          global const Stored* b,
                                                                          global int* statistics,
                                                                          const Factors factors,
                                                                          int pools) {
  local int of_items[SPLIT_GROUP];
  FACTOR_OF(get_group_id(0));
  int largest = factors.balances ? scan_balanced_slab(matrix, statistics, factors, factor, share)
                                 : scan_slab(matrix, factor, share);
  if (largest == INT_MAX) {
    atomic_or(statistics + NOT_FINITE, 1);
    largest = 0;
  }

  // Atomics on one address queue up, so one work-item speaks for the line.
  of_items[get_local_id(0)] = largest;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (share.chunk != 0) return;
  for (int other = 1; other < CHUNKS; ++other)
    largest = max(largest, of_items[get_local_id(0) + other]);
  if (largest != 0)
    atomic_max(
        statistics + factor.exponents + (pools ? 0 : share.batch * factor.lines) + share.line,
        largest);
}

INLINE uint4 to_halves(float8 values) {
  uint4 bits;
  vstore_half8_rte(values, 0, (private half*)&bits);
  return bits;
}

INLINE void store_chunk(global uint4* packed, const Factor factor, const Share share, long block,
                        float8 values) {
  const uint lines = share.is_b ? COLUMNS : ROWS;
  const long line = share.batch * factor.padded_lines + share.line;
  const long tile = share.is_b ? line / COLUMNS : line / ROWS;
  packed += factor.packed + (tile * blocks_of(factor) + block) * BLOCK(lines) +
            share.chunk * lines + (line - tile * lines);
  const uint4 high = packed[0] = to_halves(values);
  if (SPLITS)
    packed[PLANE(lines)] =
        to_halves((values - vload_half8(0, (const private half*)&high)) * LOW_SCALE);
}

INLINE void add_to_count(global int* count, global int* most, int more) {
  if (more != 0) atomic_max(most, atomic_add(count, more) + more);
}

// Also counts the values that are faint (under 2^-12 of their line's largest, zeros included) and
// those that are lossy (so small that the split drops some of their bits).
kernel __attribute__((reqd_work_group_size(SPLIT_GROUP, 1, 1))) void pack(global const Stored* a,
                                                                          global const Stored* b,
                                                                          global int* statistics,
                                                                          const Factors factors,
                                                                          global uint4* packed) {
  // Backward: the cache still has the end of the scan, and then the start for the product.
  FACTOR_OF(get_num_groups(0) - 1 - get_group_id(0));
  const long line_index = share.batch * factor.lines + share.line;
  const int exponent =
      SPLITS && share.line < factor.lines ? statistics[factor.exponents + line_index] : 0;
  int faint = 0, lossy = 0;
  const int scale = TOP_EXPONENT + BIAS - exponent;
  const int blocks = min(factor.slab, blocks_of(factor) - share.first_block);
  for (int block = 0; block < blocks; ++block) {
    const long first = first_element(share, block);
    float2 given[CHUNK_ELEMENTS], scaled[CHUNK_ELEMENTS];
    EACH_ELEMENT given[i] = element(matrix, factor, share, first + i);
    if (factors.balances) {
      EACH_ELEMENT {
        const int shift = balance(given + i, statistics, factors, factor, share, first + i);
        scaled[i] = times_two_to(given[i], scale + shift);
      }
    } else {
      EACH_ELEMENT scaled[i] = SPLITS ? times_two_to(given[i], scale) : given[i];
    }
    float reals[8];
    EACH_ELEMENT {
      const float2 value = scaled[i];
      const float size = fmax(fabs(value.x), fabs(value.y));
      faint += first + i < factor.depth && size < 4;
      lossy += size < 0x1p-13f && size_of(given[i]) != 0;
      reals[PARTS * i] = value.x;
      if (PARTS == 2) reals[PARTS * i + PARTS - 1] = factor.is_conjugated ? -value.y : value.y;
    }
    store_chunk(packed, factor, share, share.first_block + block, vload8(0, reals));
  }
  if (exponent == 0) return;
  add_to_count(statistics + factor.counts + 2 * line_index, statistics + MOST_FAINT + share.is_b,
               faint);
  add_to_count(statistics + factor.counts + 2 * line_index + 1,
               statistics + MOST_LOSSY + share.is_b, lossy);
}
