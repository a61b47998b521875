// The copy of an operand whose rows are contiguous, but not aligned as direct_product.cl needs.
#pragma once
#include "gemm/wide/direct_element.cl"

#define CHUNK_ELEMENTS (CHUNK_BYTES / ELEMENT_BYTES)
#if IS_HALF
typedef ushort Bits;
typedef ushort8 Chunk;
#define CHUNK_OF vload8
#else
typedef ulong Bits;
typedef ulong2 Chunk;
#define CHUNK_OF vload2
#endif

// Copies `rows` of `length` elements to `count` chunks, so that each row starts one.
kernel void align_rows(global const Bits* from, global Chunk* to, const NativeFactor rows,
                       long length, long count) {
  const long in_row = DIVIDE_UP(length, CHUNK_ELEMENTS);
  for (long chunk = get_global_id(0); chunk < count; chunk += get_global_size(0)) {
    const long row = quotient(chunk, in_row), batch = quotient(row, rows.lines);
    const long first = (chunk - row * in_row) * CHUNK_ELEMENTS;
    global const Bits* start = from + rows.offset + batch * rows.batch_stride +
                               (row - batch * rows.lines) * rows.line_stride + first;
    const int left = min(length - first, (long)CHUNK_ELEMENTS);
    Bits elements[CHUNK_ELEMENTS];
    UNROLLED(int i = 0; i < CHUNK_ELEMENTS; ++i) elements[i] = i < left ? start[i] : 0;
    to[chunk] = CHUNK_OF(0, elements);
  }
}
