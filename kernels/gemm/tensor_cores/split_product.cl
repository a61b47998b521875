// A matrix product with the accuracy of f32 on f16 tensor cores, after Ootomo and Yokota (2022).
// `scan` finds a power of two for each row of A and column of B, `pack` scales by it and splits
// each value into high + low / 2^11, and `product` adds high * high + (high * low + low * high) /
// 2^11. A complex product is a real one of twice the width and depth.
//   PARTS    reals in an element: 1 or 2
//   SPLITS   1 for f32 and c64, and 0 for f16, which needs no scaling and has no low part
//   STAGES   blocks of both operands that local memory holds, at least 3
#include "gemm/swath.cl"
#include "gemm/tensor_cores/instructions.cl"
#ifndef PARTS
#define PARTS 2
#define SPLITS 1
#define STAGES 3
#endif

#define CHUNKS (BLOCK_DEPTH / 8)  // Of 8 halves.
#define PLANE (CHUNKS * TILE)     // The high or the low parts of a block, in uint4.
#define BLOCK ((1 + SPLITS) * PLANE)
#define CHUNK_ELEMENTS (8 / PARTS)

#define LOW_SCALE 0x1p11f
#define TOP_EXPONENT 14  // Of a line's largest value, once scaled.
#define BIAS 1024        // Added to stored exponents, so that 0 means "all zero".

#if !SPLITS
typedef half Stored;
#define READ(p, at) ((float2)(vload_half(at, p), 0))
#define WRITE(p, at, value) vstore_half_rte((value).x, at, p)
#elif PARTS == 1
typedef float Stored;
#define READ(p, at) ((float2)(p[at], 0))
#define WRITE(p, at, value) p[at] = (value).x
#else
typedef float2 Stored;
#define READ(p, at) p[at]
#define WRITE(p, at, value) p[at] = (value)
#endif

// A work-item of scan and pack takes one chunk of one line from each block of a slab.
typedef struct {
  long batch, line, first_block;
  uint chunk;
  bool is_b;
} Share;

INLINE long blocks_of(const Factor factor) {
  return (factor.depth * PARTS + 8 * CHUNKS - 1) / (8 * CHUNKS);
}

INLINE Share share_of(const Factors factors, const Factor factor) {
  Share share;
  share.is_b = get_group_id(0) >= factors.a.groups;
  const uint group = get_group_id(0) - (share.is_b ? factors.a.groups : 0);
  const uint slabs = (uint)(blocks_of(factor) + factor.slab - 1) / (uint)factor.slab,
             bands = factor.padded_lines / BAND_LINES;
  share.first_block = (long)(group % slabs) * factor.slab;
  share.line = (long)(group / slabs % bands) * BAND_LINES + get_local_id(0) / CHUNKS;
  share.batch = group / slabs / bands;
  share.chunk = get_local_id(0) % CHUNKS;
  return share;
}

// Zero outside the matrix. `shift` is the exponent that balancing adds.
INLINE float2 element(global const Stored* matrix, global const int* statistics,
                      const Factors factors, const Factor factor, const Share share, long k,
                      int* shift) {
  // No branch surrounds the load, so that the loads of a chunk are all in flight together.
  bool counts = share.line < factor.lines && k < factor.depth;
  const long at = factor.offset + share.batch * factor.batch_stride +
                  share.line * factor.line_stride + k * factor.depth_stride;
  const float2 value = READ(matrix, counts ? at : factor.offset);
  *shift = 0;
  if (factors.balances && counts) {
    const int in_a = statistics[factors.a.depth_exponents + k],
              in_b = statistics[factors.b.depth_exponents + k];
    counts = in_a != 0 && in_b != 0;
    *shift = (share.is_b ? in_a - in_b : in_b - in_a) / 2;
  }
  return counts ? value : 0;
}

#define THIS_FACTOR                                            \
  Factor factor = factors.a;                                   \
  if (get_group_id(0) >= factors.a.groups) factor = factors.b; \
  const Share share = share_of(factors, factor);               \
  global const Stored* matrix = share.is_b ? b : a

// Finds each line's largest exponent. With `pools`, over all batches together.
kernel __attribute__((reqd_work_group_size(SPLIT_GROUP, 1, 1))) void scan(global const Stored* a,
                                                                          global const Stored* b,
                                                                          global int* statistics,
                                                                          const Factors factors,
                                                                          int pools) {
  THIS_FACTOR;
  int largest = 0;
  bool is_finite = true;
  for (int block = 0; block < factor.slab; ++block) {
#pragma unroll
    for (int i = 0; i < CHUNK_ELEMENTS; ++i) {
      int shift;
      const long k = ((share.first_block + block) * CHUNK_ELEMENTS + i) * CHUNKS + share.chunk;
      const uint2 bits =
          as_uint2(element(matrix, statistics, factors, factor, share, k, &shift)) & 0x7FFFFFFF;
      const uint size = max(bits.x, bits.y);
      is_finite &= size < 0x7F800000;
      const int exponent = size >> 23 ? (int)(size >> 23) - 127 : -118 - (int)clz(size);
      if (size != 0) largest = max(largest, exponent + shift + BIAS);
    }
  }
  if (!is_finite) atomic_or(statistics + NOT_FINITE, 1);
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

INLINE void store_chunk(global uint4* packed, const Factor factor, const Share share, long line,
                        long block, float8 values) {
  const long tiles = factor.padded_lines * (share.is_b ? PARTS : 1) / TILE;
  packed += factor.packed +
            ((share.batch * tiles + line / TILE) * blocks_of(factor) + block) * BLOCK +
            share.chunk * TILE + line % TILE;
  const uint4 high = packed[0] = to_halves(values);
  if (SPLITS)
    packed[PLANE] = to_halves((values - vload_half8(0, (const private half*)&high)) * LOW_SCALE);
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
  THIS_FACTOR;
  const long line_index = share.batch * factor.lines + share.line;
  const int exponent =
      SPLITS && share.line < factor.lines ? statistics[factor.exponents + line_index] : 0;
  int faint = 0, lossy = 0;
  for (long block = share.first_block;
       block < min(share.first_block + factor.slab, blocks_of(factor)); ++block) {
    float reals[8];
#pragma unroll
    for (int i = 0; i < CHUNK_ELEMENTS; ++i) {
      int shift;
      const long k = (block * CHUNKS + share.chunk) * CHUNK_ELEMENTS + i;
      const float2 given = element(matrix, statistics, factors, factor, share, k, &shift);
      const float2 value = SPLITS ? ldexp(given, shift + TOP_EXPONENT + BIAS - exponent) : given;
      const float size = fmax(fabs(value.x), fabs(value.y));
      faint += k < factor.depth && size < 4;
      lossy += size < 0x1p-13f && (given.x != 0 || given.y != 0);
      reals[PARTS * i] = value.x;
      if (PARTS == 2) reals[PARTS * i + PARTS - 1] = factor.is_conjugated ? -value.y : value.y;
    }
    const float8 values = vload8(0, reals);
    if (PARTS == 2 && share.is_b) {
      store_chunk(packed, factor, share, 2 * share.line, block,
                  values * (float8)(1, -1, 1, -1, 1, -1, 1, -1));
      store_chunk(packed, factor, share, 2 * share.line + 1, block, values.s10325476);
    } else {
      store_chunk(packed, factor, share, share.line, block, values);
    }
  }
  if (exponent == 0) return;
  add_to_count(statistics + factor.counts + 2 * line_index, statistics + MOST_FAINT + share.is_b,
               faint);
  add_to_count(statistics + factor.counts + 2 * line_index + 1,
               statistics + MOST_LOSSY + share.is_b, lossy);
}

INLINE float2 times(float2 z, const float factor[2]) {
  return PARTS == 1 || factor[1] == 0
             ? z * factor[0]
             : (float2)(z.x * factor[0] - z.y * factor[1], z.x * factor[1] + z.y * factor[0]);
}

INLINE int exponent_of(global const int* statistics, const Factor factor, long batch, long line) {
  return statistics[factor.exponents + (factor.batches > 1 ? batch : 0) * factor.lines + line] -
         BIAS - TOP_EXPONENT;
}

// `sums` are those of real columns `column` and `column` + 1.
INLINE void store_pair(global Stored* c, global const int* statistics, const ProductJob job,
                       long batch, long row, long column, float2 sums) {
#pragma unroll
  for (int i = 0; i < 2 / PARTS; ++i) {
    const long line = column / PARTS + i;
    if (row >= job.a.lines || line >= job.b.lines) continue;
    float2 value = PARTS == 2 ? sums : (float2)(i == 0 ? sums.x : sums.y, 0);
    if (SPLITS)
      value = ldexp(value, exponent_of(statistics, job.a, batch, row) +
                               exponent_of(statistics, job.b, batch, line));
    value = times(value, job.alpha);
    const long at =
        job.offset + batch * job.batch_stride + row * job.row_stride + line * job.column_stride;
    if (job.beta[0] != 0 || job.beta[1] != 0) value += times(READ(c, at), job.beta);
    WRITE(c, at, value);
  }
}

INLINE long pairs_across(const ProductJob job) { return (job.b.lines * PARTS + 1) / 2; }

INLINE void fetch_block(local uint4* stage, global const uint4* a, global const uint4* b) {
#pragma unroll
  for (int i = 0; i < BLOCK; i += SPLIT_GROUP) {
    fetch(stage + i + get_local_id(0), a + i + get_local_id(0));
    fetch(stage + BLOCK + i + get_local_id(0), b + i + get_local_id(0));
  }
}

#define EACH_SUM _Pragma("unroll") for (int i = 0; i < 64; ++i)

kernel __attribute__((reqd_work_group_size(SPLIT_GROUP, 1, 1))) void product(
    global const uint4* packed, global int* statistics, global Stored* c, global float2* partial,
    const ProductJob job) {
  local uint4 stages[STAGES][2 * BLOCK] __attribute__((aligned(128)));
  const uint down = job.a.padded_lines / TILE, across = job.b.padded_lines * PARTS / TILE;
  const uint group = get_group_id(0), tile = group % (down * across),
             layer = group / (down * across);
  const uint batch = layer % (uint)job.batches, slice = layer / (uint)job.batches;
  const uint2 place = tile_in_swaths(tile, down, across);
  const uint tile_row = place.x, tile_column = place.y;

  const long depth = blocks_of(job.a), first = slice * job.blocks_per_slice;
  const bool is_accurate = !SPLITS || keeps_accuracy(statistics, job.a.depth);
  if (get_global_id(0) == 0) statistics[IS_DONE] = is_accurate;
  const int blocks = is_accurate ? min(job.blocks_per_slice, depth - first) : 0;
  global const uint4* a =
      packed + job.a.packed +
      (((job.a.batches > 1 ? (long)batch * down : 0) + tile_row) * depth + first) * BLOCK;
  global const uint4* b =
      packed + job.b.packed +
      (((job.b.batches > 1 ? (long)batch * across : 0) + tile_column) * depth + first) * BLOCK;

  // Tensor cores add by truncating. The small corrections can bear that over the whole depth, but
  // the leading products are moved to `sums` after each block, while the corrections still run.
  float sums[64], leading[64], corrections[64];
  EACH_SUM sums[i] = leading[i] = corrections[i] = 0;
  // One stage is in use, and the one before it may still be.
  for (int block = 0; block < STAGES - 2; ++block) {
    if (block < blocks) fetch_block(stages[block], a + block * BLOCK, b + block * BLOCK);
    COMMIT_FETCHES();
  }
  for (int block = 0; block < blocks; ++block) {
    AWAIT_FETCHES(STAGES - 3);
    PUBLISH_FETCHES();
    barrier(CLK_LOCAL_MEM_FENCE);
    local const uint4* rows = stages[block % STAGES] + get_local_id(0) / 128 * 64;
    local const uint4* columns = stages[block % STAGES] + BLOCK;
    BEGIN_PRODUCTS();
#if SPLITS
    multiply(leading, rows, columns, false);
    multiply(leading, rows + 2 * TILE, columns + 2 * TILE, true);
    COMMIT_PRODUCTS();
#endif
#pragma unroll
    for (int step = 0; step < PLANE; step += 2 * TILE) {
      multiply(corrections, rows + step, columns + step + SPLITS * PLANE, true);
      if (SPLITS) multiply(corrections, rows + step + PLANE, columns + step, true);
    }
    COMMIT_PRODUCTS();
    const long ahead = block + STAGES - 2;
    if (ahead < blocks)
      fetch_block(stages[(int)ahead % STAGES], a + ahead * BLOCK, b + ahead * BLOCK);
    COMMIT_FETCHES();
    AWAIT_PRODUCTS(1, ALL(leading));
    if (SPLITS) EACH_SUM sums[i] += leading[i];
  }
  AWAIT_PRODUCTS(0, ALL(corrections));
  EACH_SUM sums[i] = SPLITS ? sums[i] + corrections[i] / LOW_SCALE : corrections[i];

  if (!is_accurate) return;
  const uint item = get_local_id(0);
#pragma unroll
  for (int i = 0; i < 64; i += 2) {
    const long row = (long)tile_row * TILE + item / 32 * 16 + item % 32 / 4 + i / 2 % 2 * 8;
    const long column = (long)tile_column * TILE + i / 4 * 8 + item % 4 * 2;
    const float2 pair = (float2)(sums[i], sums[i + 1]);
    if (job.slices == 1) {
      store_pair(c, statistics, job, batch, row, column, pair);
    } else if (row < job.a.lines && column / 2 < pairs_across(job)) {
      partial[(layer * job.a.lines + row) * pairs_across(job) + column / 2] = pair;
    }
  }
}

kernel __attribute__((reqd_work_group_size(SPLIT_GROUP, 1, 1))) void add_slices(
    global const float2* partial, global const int* statistics, global Stored* c,
    const ProductJob job) {
  const long item = get_global_id(0), across = pairs_across(job),
             count = job.batches * job.a.lines * across;
  if (item >= count || (SPLITS && !keeps_accuracy(statistics, job.a.depth))) return;
  float2 total = 0;
  for (long first = 0; first < job.slices; first += 16) {
    float2 some = 0;
    for (long slice = first; slice < min(first + 16, job.slices); ++slice)
      some += partial[slice * count + item];
    total += some;
  }
  store_pair(c, statistics, job, item / across / job.a.lines, item / across % job.a.lines,
             item % across * 2, total);
}
