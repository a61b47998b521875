// Sorts short rows of the formula's values in local memory, as many as fit a work-group. It is a
// merge sort in which each element finds its own place, by a binary search in the other run.
//   TILE   the elements that a work-group holds
//   GIVES  VALUES, their ORDER, or the values at the job's PLACES
#include "codegen/formula.cl"
#include "ops/order.cl"
#define VALUES 0
#define ORDER 1
#define PLACES 2
#ifndef TILE
#define TILE 2048
#define GIVES VALUES
#endif

// Where the element at `at` goes when sorted runs of this length are merged in pairs.
INLINE uint merged_place(local const Bits* row, uint length, uint run, uint at) {
  const uint own = at & ~(run - 1), other = own ^ run;
  const uint size = other < length ? min(run, length - other) : 0;
  const Bits key = row[at];
  uint before = 0;
  for (uint step = run; step > 0; step /= 2) {
    if (before + step > size) continue;
    const Bits met = row[other + before + step - 1];
    if (met < key || (met == key && other < own)) before += step;
  }
  return (at & ~run) + before;
}

typedef struct {
  Walk walk;
  RowsJob job;
} SortRows;

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void sort_rows(
    global Result* values, global long* order, EACH_INPUT(BUFFER_PARAMETER) const SortRows given) {
  const Walk walk = given.walk;
  const uint item = get_local_id(0), length = given.job.length;
  const long first_row = group_id(walk) * (TILE / length), first = first_row * length;
  const uint rows = min(given.job.rows - first_row, (long)(TILE / length)), count = rows * length;
#define VALUE_AT(index) \
  formula(inputs_at(EACH_INPUT(BUFFER_ARGUMENT) walk, first + (index)), walk.scalars)

  local Bits keys[2][TILE];
  local ushort origins[2][TILE];
  for (uint i = item; i < count; i += GROUP) {
    const union {
      Result value;
      Bits bits;
    } element = {VALUE_AT(i)};
    keys[0][i] = key_of(element.bits);
    origins[0][i] = i;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  int side = 0;
  for (uint run = 1; run < length; run *= 2, side ^= 1) {
    for (uint i = item; i < count; i += GROUP) {
      const uint at = i % length, row = i - at;
      const uint to = row + merged_place(keys[side] + row, length, run, at);
      keys[side ^ 1][to] = keys[side][i];
      origins[side ^ 1][to] = origins[side][i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  // A key has lost the sign of a zero, so values are read again.
#if GIVES == PLACES
  for (uint i = item; i < rows * selected_places; i += GROUP) {
    const uint at = i / selected_places * length + given.job.places[i % selected_places];
    values[first_row * selected_places + i] = VALUE_AT(origins[side][at]);
  }
#elif GIVES == ORDER
  for (uint i = item; i < count; i += GROUP) order[first + i] = origins[side][i] % length;
#else
  for (uint i = item; i < count; i += GROUP) values[first + i] = VALUE_AT(origins[side][i]);
#endif
}
