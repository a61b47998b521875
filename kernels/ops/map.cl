// Stores the formula's value for every element.
//   TILED  1 if an input runs along the second axis from the end, as a transposed one does. A
//          work-group then covers a tile of those two axes, and uses every cache line that it
//          loads.
#include "codegen/store.cl"
#include "ops/jobs.h"
#ifndef TILED
#define TILED 0
#define SEPARATES_WHOLE_CHUNKS 0
#endif

INLINE void map_chunk(OUTPUT(OUTPUT_PARAMETER), EACH_INPUT(BUFFER_PARAMETER) const Cursor cursor,
                      const Walk walk, bool whole) {
  Inputs in[LANES];
  load(in, EACH_INPUT(BUFFER_ARGUMENT) cursor, walk, whole);
  Result results[LANES];
  EACH_LANE results[lane] = formula(in[lane], walk.scalars);
  store(out, results, cursor, walk, whole);
}

typedef struct {
  Walk walk;
  MapJob job;
} Map;

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void map(OUTPUT(OUTPUT_PARAMETER),
                                                                   EACH_INPUT(BUFFER_PARAMETER)
                                                                       const Map given) {
  const Walk walk = given.walk;
#if TILED
  const uint shift = given.job.tile_shift, width = 1 << shift, height = GROUP >> shift;
  const uint tiles_across = (walk.counts[RANK - 1] + width - 1) >> shift;
  const uint tiles_down = (((walk.counts[RANK - 2] + height - 1) << shift) / GROUP);
  const uint tile = group_id(walk), tile_row = tile / tiles_across;
  const long chunk = (long)(tile % tiles_across) * width + (get_local_id(0) & (width - 1));
  const long row = (long)(tile_row % tiles_down) * height + (get_local_id(0) >> shift);
  if (chunk >= walk.counts[RANK - 1] || row >= walk.counts[RANK - 2]) return;
  Cursor cursor = advance(origin(walk), walk, 0, RANK - 2, tile_row / tiles_down);
  cursor = advance(cursor, walk, RANK - 2, RANK - 1, row);
  cursor = advance(cursor, walk, RANK - 1, RANK, chunk);
#else
  const long chunk = group_id(walk) * GROUP + get_local_id(0);
  if (chunk >= given.job.chunks) return;
  const Cursor cursor = advance(origin(walk), walk, 0, RANK, chunk);
#endif
  // On a CPU, values stay in vector registers only if whole chunks have code of their own.
  if (SEPARATES_WHOLE_CHUNKS && is_whole(cursor, walk)) {
    map_chunk(out, EACH_INPUT(BUFFER_ARGUMENT) cursor, walk, true);
  } else {
    map_chunk(out, EACH_INPUT(BUFFER_ARGUMENT) cursor, walk,
              !SEPARATES_WHOLE_CHUNKS && is_whole(cursor, walk));
  }
}
