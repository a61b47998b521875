// Stores the chunks that walk.cl finds, for a kernel whose operand 0 is a tensor.
#pragma once
#include "codegen/formula.cl"

#define OUTPUT_PARAMETER(i, type, pack, kind, access) global type* out
#define STORE_LANES(at) \
  EACH_LANE if (has_lane(cursor, walk, lane)) out[at(0, lane * walk.lane_gap)] = results[lane];
#define STORE_STRIDED(type, pack) STORE_LANES(AT_STRIDED)
#define STORE_PACKED(type, pack)                        \
  if (whole) {                                          \
    PACK_OF(type, pack) values;                         \
    EACH_LANE values.lanes[lane] = results[lane];       \
    *(global pack*)(out + cursor.at[0]) = values.whole; \
  } else {                                              \
    STORE_LANES(AT_PACKED)                              \
  }
#define STORE(i, type, pack, kind, access) STORE_##access(type, pack)

INLINE void store(OUTPUT(OUTPUT_PARAMETER), const Result results[LANES], const Cursor cursor,
                  const Walk walk, bool whole) {
  OUTPUT(STORE)
}
