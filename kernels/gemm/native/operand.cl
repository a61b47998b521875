// A place in A or B. Values of a narrower type than the result's are widened as they are read.
//   A_FORMAT, B_FORMAT  the last three members of an Operand
#pragma once
#include "gemm/native/tiles.cl"
#include "gemm/pipeline.cl"
#ifndef A_FORMAT
#define A_FORMAT WIDE, sizeof(Value), false
#define B_FORMAT SIGNED, 1, true
#endif

enum { WIDE, SIGNED, UNSIGNED, FLOATING };

// It has no padding, which NVIDIA's compiler would copy through the stack.
typedef struct {
  global const uchar* at;
  long imaginary;
  long kind, bytes;  // Of what a stride counts.
  long has_imaginary;
} Operand;

INLINE Operand moved_by(Operand operand, long distance) {
  operand.at += distance * operand.bytes;
  return operand;
}

// NVIDIA's compiler would turn a run of these additions into multiplications, or into a table of
// offsets in registers.
INLINE Operand stepped(Operand from, long distance) {
#if GENERATION == 0
  return moved_by(from, distance);
#else
  asm("add.s64 %0, %0, %1;" : "+l"(from.at) : "l"(distance * from.bytes));
  return from;
#endif
}

// The first elements of a tile's rows of A, and of its columns of B.
INLINE Operand rows_of(global const uchar* a, const NativeJob job, const Tile tile) {
  const Operand operand = {a, job.a.imaginary, A_FORMAT};
  return moved_by(operand, start_in(job.a, tile, tile.row));
}

INLINE Operand columns_of(global const uchar* b, const NativeJob job, const Tile tile) {
  const Operand operand = {b, job.b.imaginary, B_FORMAT};
  return moved_by(operand, start_in(job.b, tile, tile.column));
}

INLINE Real narrow_part(const Operand from, long distance) {
#define AS(type) ((Real)((global const type*)from.at)[distance])
  if (from.kind == SIGNED)
    return from.bytes == 1 ? AS(char) : from.bytes == 2 ? AS(short) : AS(int);
  if (from.kind == UNSIGNED)
    return from.bytes == 1 ? AS(uchar) : from.bytes == 2 ? AS(ushort) : AS(uint);
  if (from.bytes == 2) return vload_half(0, (global const half*)from.at + distance);
  return from.bytes == 4 ? AS(float) : AS(Real);
#undef AS
}

INLINE Value value_at(const Operand from, long distance) {
  if (from.kind == WIDE) return READ((global const Stored*)from.at + distance);
  return VALUE_OF(narrow_part(from, distance),
                  from.has_imaginary ? narrow_part(from, distance + from.imaginary) : 0);
}
