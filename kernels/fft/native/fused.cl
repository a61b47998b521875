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
  bool exists;
} Target;

INLINE Target target_at(const Formulas* formulas, Spot spot, Position at, bool is_wanted) {
  const FormulaEnd end = formulas->given.job.output;
  const Position steps = OUTPUT_WINDOW ? at - (Position)end.first : at;
  Target target;
  target.steps = steps;
  target.exists =
      is_wanted && spot.exists && (!OUTPUT_WINDOW || (steps >= 0 && steps < (Position)end.count));
  if (target.exists) {
    FETCH(INPUTS_OF_after)
    target.in = in;
  }
  return target;
}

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
  next.place = AT_STRIDED(PLACE, (long)steps);
#endif
  if (TOTALS == TOTALS_OF_LINES) {
    formulas->totals[slot % VECTOR_WIDTH] = combine(formulas->totals[slot % VECTOR_WIDTH], next);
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
  const Position at = spot.first + (OUTPUT_VALUES == PAIRS ? 2 * k : k) * step;
  const bool is_past = is_mirrored(pass, OUTPUT_VALUES, at);
  if (is_past && (line == 0 || line == pass->edge_lane)) is_wanted = false;
  return (Targets){at,
                   target_at(formulas, spot, is_past ? pass->folded_length - at : at, is_wanted),
                   target_at(formulas, spot, at + step, is_wanted && OUTPUT_VALUES == PAIRS)};
}

// As write_value.
INLINE void write_formula(Formulas* formulas, const PassArguments* pass, Spot spot, uint slot,
                          const Targets to, T2 value) {
  output_at(formulas, spot, slot, to.first, unfolded(pass, OUTPUT_VALUES, to.at, value));
  if (OUTPUT_VALUES == PAIRS) output_at(formulas, spot, slot, to.second, value.yy);
}
#endif

#if TOTALS != NO_TOTALS
// The totals of a line lie along the step's axis, as its first values would.
INLINE void write_total(const Formulas* formulas, Spot spot, Position number, Total total) {
  const Walk walk = formulas->given.walk;
  const Cursor cursor = spot.cursor;
  const long steps = spot.first + number * POSITION_STEP(formulas->given.job.output);
  formulas->out[OUTPUT(OUTPUT_OFFSET)] = total.value;
#ifdef PLACE
  formulas->places[OUTPUT(OUTPUT_OFFSET)] = total.place;
#endif
}
#endif
