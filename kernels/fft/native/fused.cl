// How one pass reads and writes through the formulas. Each section serves one pass of a chain at
// most.
#include "fft/native/formulas.cl"

INLINE Spot input_spot(const Formulas* formulas, const PassArguments* pass, LaneGroup group,
                       int lane) {
  return spot_of(formulas, &pass->input, INPUT_VALUES, formulas->given.job.input, group, lane);
}
INLINE Spot output_spot(const Formulas* formulas, const PassArguments* pass, LaneGroup group,
                        int lane) {
  return spot_of(formulas, &pass->output, OUTPUT_VALUES, formulas->given.job.output, group, lane);
}

#if READS_FORMULA
// Padding takes the first element and drops it, so that no branch stands between the loads.
INLINE T2 input_at(const Formulas* formulas, Spot spot, Position at) {
  const bool is_padding = INPUT_WINDOW && at >= (Position)formulas->given.job.input.count;
  const Position steps = is_padding ? 0 : at;
  FETCH(INPUTS_OF_before)
  const T2 value = before(in, walk.scalars);  // A real one is in both parts.
  return is_padding ? (T2)0 : value;
}

// As read_value.
INLINE T2 read_formula(const Formulas* formulas, const PassArguments* pass, Spot spot, Position j) {
  const Position step = POSITION_STEP(formulas->given.job.input);
  const Position at = spot.first + (INPUT_VALUES == PAIRS ? 2 * j : j) * step;
  const T2 value =
      input_at(formulas, spot, is_mirrored(pass, INPUT_VALUES, at) ? pass->folded_length - at : at);
  if (INPUT_VALUES == REAL) return (T2)(value.x, 0);
  if (INPUT_VALUES == PAIRS) return (T2)(value.x, input_at(formulas, spot, at + step).x);
  return unfolded(pass, INPUT_VALUES, at, value);
}
#endif

#if TURNS
INLINE Inputs turn_operands(const Formulas* formulas, Spot spot, Position k) {
  const Position steps = spot.first + k * POSITION_STEP(formulas->given.job.input);
  FETCH(INPUTS_OF_between)
  return in;
}
INLINE T2 turn_formula(const Formulas* formulas, Spot spot, Position k, T2 bin) {
  return between(turn_operands(formulas, spot, k), formulas->given.walk.scalars, bin);
}
#endif

#if WRITES_FORMULA
#define OUTPUT_OFFSET(i, type, pack, kind, access) AT_##access(i, (long)steps)
#if ARE_REALS(OUTPUT_VALUES)
#define CARRIED(value) (value).x
#else
#define CARRIED(value) (value)
#endif

// An element of the output, with the operands of its formula if it exists.
typedef struct {
  Inputs in;
  Position steps;
  uint number;  // In its line.
  bool exists;
} Target;

INLINE Target target_at(const Formulas* formulas, Spot spot, Position at, uint number,
                        bool is_wanted) {
  const FormulaEnd end = formulas->given.job.output;
  const Position steps = OUTPUT_WINDOW ? at - (Position)end.first : at;
  Target target;
  target.steps = steps;
  target.number = number;
  target.exists =
      is_wanted && spot.exists && (!OUTPUT_WINDOW || (steps >= 0 && steps < (Position)end.count));
  if (target.exists) {
    FETCH(INPUTS_OF_after)
    target.in = in;
  }
  return target;
}

// Whether a work-item takes its part of a line from the front to the back, as the first of equal
// values must win. A CPU's always does. On a GPU, several butterflies or untangled bins interleave.
#define WRITES_IN_ORDER \
  (VECTOR_WIDTH > 1 ||  \
   (LAST_STAGE_WRITES ? WRITERS * LAST_RADIX >= WORK_POINTS : TURNS || INPUT_VALUES != PAIRS))

// `slot` is the line's number in its work-group.
INLINE void output_at(Formulas* formulas, Spot spot, uint slot, const Target target, T2 value) {
  if (!target.exists) return;
  const Walk walk = formulas->given.walk;
  const Cursor cursor = spot.cursor;
  const Inputs in = target.in;
  const Position steps = target.steps;
#if TOTALS == NO_TOTALS
  formulas->out[OUTPUT(OUTPUT_OFFSET)] = after(in, walk.scalars, CARRIED(value));
#else
  Total next;
  next.value = after(in, walk.scalars, CARRIED(value));
#ifdef PLACE
  next.place = TOTALS == TOTALS_OF_LINES ? target.number : AT_STRIDED(PLACE, (long)steps);
#endif
  if (TOTALS == TOTALS_OF_LINES) {
    Total* total = &formulas->totals[slot % VECTOR_WIDTH];
    *total = WRITES_IN_ORDER ? extend(*total, next) : combine(*total, next);
  } else {
    local Total* total = formulas->array_totals + slot * TOTALS_PITCH + steps;
    *total = combine(*total, next);
  }
#endif
}

// Where value `k` of a line goes.
typedef struct {
  Position at;
  Target first, second;  // The second is for a pair of reals.
} Targets;

// `line` is its coordinate on the lanes' axis.
INLINE Targets targets_of(const Formulas* formulas, const PassArguments* pass, Spot spot, long line,
                          Position k, bool is_wanted) {
  const Position step = POSITION_STEP(formulas->given.job.output);
  const Position number = OUTPUT_VALUES == PAIRS ? 2 * k : k, at = spot.first + number * step;
  const bool is_past = is_mirrored(pass, OUTPUT_VALUES, at);
  if (is_past && (line == 0 || line == pass->edge_lane)) is_wanted = false;
  return (Targets){
      at, target_at(formulas, spot, is_past ? pass->folded_length - at : at, number, is_wanted),
      target_at(formulas, spot, at + step, number + 1, is_wanted && OUTPUT_VALUES == PAIRS)};
}

// As write_value.
INLINE void write_formula(Formulas* formulas, const PassArguments* pass, Spot spot, uint slot,
                          const Targets to, T2 value) {
  output_at(formulas, spot, slot, to.first, unfolded(pass, OUTPUT_VALUES, to.at, value));
  if (OUTPUT_VALUES == PAIRS) output_at(formulas, spot, slot, to.second, value.yy);
}
#endif

#if TOTALS != NO_TOTALS
// Until it is written, its place is only a number in the line, which takes a single register.
INLINE Total start_of_line_total(void) {
  Total total = nothing();
#ifdef PLACE
  total.place = UINT_MAX;
#endif
  return total;
}

// The totals of a line lie along the step's axis, as its first values would.
INLINE void write_total(const Formulas* formulas, Spot spot, Position number, Total total) {
  const Walk walk = formulas->given.walk;
  const Cursor cursor = spot.cursor;
  const long steps = spot.first + number * POSITION_STEP(formulas->given.job.output);
  formulas->out[OUTPUT(OUTPUT_OFFSET)] = total.value;
#ifdef PLACE
  if (TOTALS == TOTALS_OF_LINES) {
    const FormulaEnd end = formulas->given.job.output;
    const long at = spot.first + total.place * POSITION_STEP(end) - (OUTPUT_WINDOW ? end.first : 0);
    total.place = total.place == UINT_MAX ? nothing().place : AT_STRIDED(PLACE, at);
  }
  formulas->places[OUTPUT(OUTPUT_OFFSET)] = total.place;
#endif
}
#endif
