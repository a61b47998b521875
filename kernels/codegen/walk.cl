// Finds and loads the operands of an elementwise kernel. A work-item takes a chunk: LANES elements
// along LANE_LOOP. Of each operand, the formula gets one of these:
//   VALUE     the element
//   POSITION  no memory: the element's offset
//   POINTER   the address of the tensor's first element, to load near
//   LOG       where to report a bad index
// Its lanes are reached in one of these ways:
//   PACKED    adjacent in memory, and one vector access where aligned
//   ADJACENT  one apart
//   STRIDED   evenly spaced
//   FIXED     all the same, so that the compiler does their arithmetic once
#pragma once
#include "codegen/operands.cl"
#include "codegen/prelude.cl"

typedef struct {
  ulong words[SCALAR_WORDS];
} Scalars;

// Filled by Loops::write_walk in lib/codegen/loops.cpp.
typedef struct {
  long counts[RANK];  // Of chunks on LANE_LOOP, and of elements on the others.
  long offsets[OPERANDS];
  long strides[OPERANDS][RANK];
  long first_group;  // A very large job takes several launches.
  long length;       // Of LANE_LOOP, in elements.
  long is_aligned;   // Every whole chunk of every PACKED operand is.
  // Elements from one chunk to the next and from one lane to the next. Unaligned chunks interleave
  // on a GPU, so that neighbouring work-items still touch neighbouring elements.
  long chunk_gap, lane_gap;
  Scalars scalars;
} Walk;
typedef char WalkHasTheHostsSize[sizeof(Walk) == WALK_BYTES ? 1 : -1];

typedef struct {
  long at[OPERANDS];
  long first;  // The position of lane 0 on LANE_LOOP.
} Cursor;

// OpenCL C has no variadic macros, so a POSITION takes a buffer too, and is given null.
#define BUFFER_PARAMETER(i, type, pack, kind, access) BUFFER_##kind(type) buffer##i,
#define BUFFER_ARGUMENT(i, type, pack, kind, access) buffer##i,
#define BUFFER_VALUE(type) global const type*
#define BUFFER_POSITION BUFFER_VALUE
#define BUFFER_POINTER BUFFER_VALUE
#define BUFFER_LOG(type) global IndexFault*

#define MEMBER(i, type, pack, kind, access) MEMBER_##kind(type) x##i;
#define MEMBER_VALUE(type) type
#define MEMBER_POSITION(type) long
#define MEMBER_POINTER BUFFER_POINTER
#define MEMBER_LOG BUFFER_LOG

#define MEMBER_NUMBERED(i) x##i
#define MEMBER_OF(operand) MEMBER_NUMBERED(operand)

// One element of each operand.
typedef struct {
  EACH_INPUT(MEMBER)
  char never_empty;
} Inputs;

#define EACH_LANE UNROLL for (int lane = 0; lane < LANES; ++lane)
#define PACK_OF(type, pack) \
  union {                   \
    pack whole;             \
    type lanes[LANES];      \
  }

#define AT_PACKED(i, steps) (cursor.at[i] + (steps))
#define AT_ADJACENT AT_PACKED
#define AT_STRIDED(i, steps) (cursor.at[i] + (steps)*walk.strides[i][LANE_LOOP])
#define AT_FIXED(i, steps) cursor.at[i]

#define GET_VALUE(i, at) buffer##i[at]
#define GET_POSITION(i, at) (at)
#define GET_POINTER(i, at) (buffer##i + walk.offsets[i])
#define GET_LOG(i, at) buffer##i
#define LOAD_LANE(i, type, pack, kind, access) in[lane].x##i = GET_##kind(i, AT_##access(i, steps));

#define CHUNK_PACKED(i, type, pack, kind, access)                   \
  {                                                                 \
    PACK_OF(type, pack) values;                                     \
    values.whole = *(global const pack*)(buffer##i + cursor.at[i]); \
    EACH_LANE in[lane].x##i = values.lanes[lane];                   \
  }
#define CHUNK_BY_LANES(i, type, pack, kind, access) \
  EACH_LANE in[lane].x##i = GET_##kind(i, AT_##access(i, lane));
#define CHUNK_ADJACENT CHUNK_BY_LANES
#define CHUNK_STRIDED CHUNK_BY_LANES
#define CHUNK_FIXED CHUNK_BY_LANES
#define LOAD_CHUNK(i, type, pack, kind, access) CHUNK_##access(i, type, pack, kind, access)

INLINE long group_id(const Walk walk) { return walk.first_group + get_group_id(0); }

INLINE Cursor origin(const Walk walk) {
  Cursor cursor;
#pragma unroll
  for (int i = 0; i < OPERANDS; ++i) cursor.at[i] = walk.offsets[i];
  cursor.first = 0;
  return cursor;
}

// Moves `index` places, in C order, through the axes from `first` up to `stop`.
INLINE Cursor advance(Cursor cursor, const Walk walk, int first, int stop, ulong index) {
#pragma unroll
  for (int axis = RANK - 1; axis >= 0; --axis) {
    if (axis < first || axis >= stop) continue;
    const ulong slower = axis == first ? 0 : index / walk.counts[axis];
    long steps = index - slower * walk.counts[axis];
    index = slower;
    if (axis == LANE_LOOP) cursor.first = steps *= walk.chunk_gap;
#pragma unroll
    for (int i = 0; i < OPERANDS; ++i) cursor.at[i] += steps * walk.strides[i][axis];
  }
  return cursor;
}

INLINE bool is_whole(const Cursor cursor, const Walk walk) {
  return walk.is_aligned && cursor.first + LANES <= walk.length;
}

INLINE bool has_lane(const Cursor cursor, const Walk walk, int lane) {
  return cursor.first < walk.length - lane * walk.lane_gap;
}

// With EXISTING_LANES, those past the end repeat lane 0, so that the formula can run on all of
// them.
enum { AS_CHUNK, ALL_LANES, EXISTING_LANES };

INLINE void load_as(int reach, Inputs in[LANES], EACH_INPUT(BUFFER_PARAMETER) const Cursor cursor,
                    const Walk walk) {
  if (reach == AS_CHUNK) {
    EACH_INPUT(LOAD_CHUNK)
  } else {
    EACH_LANE {
      const long steps =
          reach == ALL_LANES || has_lane(cursor, walk, lane) ? lane * walk.lane_gap : 0;
      EACH_INPUT(LOAD_LANE)
    }
  }
}

INLINE void load(Inputs in[LANES], EACH_INPUT(BUFFER_PARAMETER) const Cursor cursor,
                 const Walk walk, bool whole) {
  load_as(whole ? AS_CHUNK : EXISTING_LANES, in, EACH_INPUT(BUFFER_ARGUMENT) cursor, walk);
}

// For FlatLoops: the operands of the element that has this index in C order.
INLINE Inputs inputs_at(EACH_INPUT(BUFFER_PARAMETER) const Walk walk, long index) {
  Inputs in[LANES];
  load(in, EACH_INPUT(BUFFER_ARGUMENT) advance(origin(walk), walk, 0, RANK, index), walk, false);
  return in[0];
}
