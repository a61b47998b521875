// What the kernels for CPUs and for GPUs share: which tile a work-group has, and where its sums go.
//   REAL     float or double
//   PARTS    reals in an element: 1 or 2
//   IS_HALF  the elements are f16 in memory
#pragma once
#include "gemm/native/job.h"
#include "gemm/swath.cl"
#ifndef REAL
#define REAL float
#define PARTS 2
#define IS_HALF 0
#endif

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("unroll") for
#define KEEP_LOOP _Pragma("unroll 1")
#define DIVIDE_UP(a, b) (((a) + (b)-1) / (b))
#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)

typedef REAL Real;
typedef JOIN(REAL, 2) Factor;  // Alpha or beta.

#if PARTS == 1
typedef Real Value;
#define VALUE_OF(real, imaginary) (real)
#define PART(value, part) (value)
#else
typedef JOIN(REAL, 2) Value;
#define VALUE_OF(real, imaginary) ((Value)(real, imaginary))
#define PART(value, part) ((part) == 0 ? (value).x : (value).y)
#endif

#if IS_HALF
typedef half Stored;
#define READ(at) vload_half(0, at)
#define WRITE(at, value) vstore_half_rte(value, 0, at)
#else
typedef Value Stored;
#define READ(at) (*(at))
#define WRITE(at, value) (*(at) = (value))
#endif

// Of each kernel here. It does nothing if `unless` points to anything but 0.
#define RESULT_PARAMETERS                                                                 \
  global Stored *c, global Value *partial, global const int *unless, const NativeJob job, \
      const Factor alpha, const Factor beta

// A sum that is real keeps an imaginary part of +0, and so its angle.
INLINE Value conjugate_if(bool conjugates, Value z) {
  return conjugates ? VALUE_OF(PART(z, 0), 0 - PART(z, 1)) : z;
}

// A real factor leaves the other part of an infinity alone.
INLINE Value times(Value z, Factor factor) {
  if (PARTS == 1 || factor.y == 0) return z * factor.x;
  return z * factor.x + VALUE_OF(-PART(z, 1), PART(z, 0)) * factor.y;
}

typedef struct {
  long batch, slice;
  long row, column, depth;  // The first of each.
  long steps;               // Of depth.
  long is_needed;
} Tile;

// Most products have few tiles or few layers, and a division is a good part of a shallow tile's
// work.
INLINE ulong quotient(ulong a, ulong b) { return a < b ? 0 : b == 1 ? a : a / b; }

// The row and the column of the nth tile that reaches into the upper half.
INLINE uint2 upper_tile(const NativeJob job, uint nth) {
  uint row = 0, column = nth;
  while (column >= job.b.tiles) {
    const uint idle_in_next = ++row * (uint)job.a.tile_lines / (uint)job.b.tile_lines;
    column = column - (uint)job.b.tiles + idle_in_next;
  }
  return (uint2)(row, column);
}

INLINE Tile nth_tile(const NativeJob job, ulong number, global const int* unless) {
  const ulong layer = quotient(number, job.tiles), nth = number - layer * job.tiles;
  const uint2 place = job.tiles < job.a.tiles * job.b.tiles
                          ? upper_tile(job, nth)
                          : tile_in_swaths(nth, job.a.tiles, job.b.tiles);
  Tile tile;
  tile.slice = quotient(layer, job.batches);
  tile.batch = layer - tile.slice * job.batches;
  tile.row = place.x * job.a.tile_lines;
  tile.column = place.y * job.b.tile_lines;
  tile.depth = tile.slice * job.slice_depth;
  tile.is_needed =
      (!unless || *unless == 0) && !(job.is_gram && tile.column + job.b.tile_lines <= tile.row);
  tile.steps = tile.is_needed ? min(job.slice_depth, job.depth - tile.depth) : 0;
  return tile;
}

INLINE Tile tile_of_group(const NativeJob job, global const int* unless) {
  return nth_tile(job, job.first_group + get_group_id(0), unless);
}

// The offset of the tile's first element.
INLINE long start_in(const NativeFactor factor, const Tile tile, long line) {
  return factor.offset + tile.batch * factor.batch_stride + line * factor.line_stride +
         tile.depth * factor.depth_stride;
}

INLINE bool is_computed(const NativeJob job, long row, long column) {
  return row < job.a.lines && column < job.b.lines && !(job.is_gram && column < row);
}

INLINE void update(global Stored* at, Value sum, Factor alpha, Factor beta) {
  Value value = times(sum, alpha);
  if (beta.x != 0 || beta.y != 0) value += times(READ(at), beta);
  WRITE(at, value);
}

// `sum` is over the whole depth.
INLINE void store_result(global Stored* c, const NativeJob job, Factor alpha, Factor beta,
                         long batch, long row, long column, Value sum) {
  const bool is_hermitian = job.is_gram && job.a.is_conjugated != job.b.is_conjugated;
  if (is_hermitian && row == column) sum = VALUE_OF(PART(sum, 0), 0);
  c += job.offset + batch * job.batch_stride;
  update(c + row * job.row_stride + column * job.column_stride, sum, alpha, beta);
  if (job.is_gram && row != column)
    update(c + column * job.row_stride + row * job.column_stride, conjugate_if(is_hermitian, sum),
           alpha, beta);
}

// Where a slice's sum waits for `add_slices`.
INLINE long place_of_share(const NativeJob job, const Tile tile, long row, long column) {
  return ((tile.slice * job.batches + tile.batch) * job.a.lines + row) * job.b.lines + column;
}

// `sum` is over the tile's slice of the depth.
INLINE void store_sum(global Stored* c, global Value* partial, const NativeJob job, Factor alpha,
                      Factor beta, const Tile tile, long row, long column, Value sum) {
  if (!is_computed(job, row, column)) return;
  if (job.slices == 1) {
    store_result(c, job, alpha, beta, tile.batch, row, column, sum);
  } else {
    partial[place_of_share(job, tile, row, column)] = sum;
  }
}

// Of `count` values that lie `step` apart. Sixteen are on their way at a time.
INLINE Value sum_of_slices(global const Value* at, long step, int count) {
  Value total = 0;
  KEEP_LOOP for (; count > 0; count -= 16) {
    Value loaded[16], some = 0;
    UNROLLED(int i = 0; i < 16; ++i, at += step) loaded[i] = i < count ? *at : 0;
    UNROLLED(int i = 0; i < 16; ++i) some += loaded[i];
    total += some;
  }
  return total;
}

// In a fixed order, so that every run gives the same bits. The work-items on the second axis share
// the slices of one result.
kernel void add_slices(RESULT_PARAMETERS) {
  local Value shares[MOST_ADDERS];
  const uint width = get_local_size(0), sharers = get_local_size(1), sharer = get_local_id(1);
  const long count = job.batches * job.a.lines * job.b.lines;
  const long stop = unless && *unless != 0 ? 0 : count;
  const int own_slices = DIVIDE_UP((uint)job.slices - sharer, sharers);
  for (long first = get_group_id(0) * width; first < stop; first += get_global_size(0)) {
    const long item = first + get_local_id(0);
    const long line = quotient(item, job.b.lines), batch = quotient(line, job.a.lines);
    const long column = item - line * job.b.lines, row = line - batch * job.a.lines;
    const bool exists = item < count && is_computed(job, row, column);
    shares[sharer * width + get_local_id(0)] =
        sum_of_slices(partial + sharer * count + item, sharers * count, exists ? own_slices : 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (exists && sharer == 0) {
      Value total = 0;
      for (uint other = 0; other < sharers; ++other)
        total += shares[other * width + get_local_id(0)];
      store_result(c, job, alpha, beta, batch, row, column, total);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}
