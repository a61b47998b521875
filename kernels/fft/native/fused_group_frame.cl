// A pass with formulas, on a GPU.
#include "fft/native/fused.cl"

#include "fft/native/group_pass.cl"
#include "fft/native/prefetch.cl"
#include "fft/native/turn.cl"

#if TURNS
INLINE Complex through_formula(const Share* share, uint k, Complex bin) {
  const Formulas* formulas = share->line.formulas;
  return spread(turn_formula(formulas, input_spot(formulas, share->line.pass, share->group, 0), k,
                             (T2)(bin.re, bin.im)));
}

// With TURN_RADIX, the last stage and the first of the way back share their registers. Butterflies
// are taken in the order of their bins, so that neighbours load the formula's operands side by
// side.
INLINE void turn_lines(const Line* first_line, Lines lines, T2 scale) {
  const uint count = TURN_RADIX != 0 ? POINTS / LARGER(TURN_RADIX, 1) : TURNED_ITEMS;
  const Share share = share_out(first_line, lines, HAS_LANES ? ACROSS : ALONG, count);
  const Line* line = &share.line;
  pad_with_zeros(first_line);
  if (!share.has_work) return;
#if TURN_RADIX != 0
  KEEP_LOOP for (uint round = 0; round < ROUNDS(count); ++round) {
    if (!has_item_in(&share, round, count)) break;
    const uint first = item_in(&share, round);
    local Complex* values = line->values + PLACE_OF_BIN(first);
    Complex x[TURN_RADIX];
    UNROLL for (uint q = 0; q < TURN_RADIX; ++q) x[q] = values[q];
    DFT(TURN_RADIX)(x);
    const Formulas* formulas = line->formulas;
    const Spot spot = input_spot(formulas, line->pass, share.group, 0);
    Inputs in[TURN_RADIX];
    UNROLL for (uint q = 0; q < TURN_RADIX; ++q) {
      EACH_FETCHED_AT(q, ahead, TURN_RADIX) {
        in[ahead] = turn_operands(formulas, spot, first + ahead * count);
      }
      const Complex bin = scaled(x[q], scale);
      x[q] = as_turned(line,
                       spread(between(in[q], formulas->given.walk.scalars, (T2)(bin.re, bin.im))));
    }
    DFT(TURN_RADIX)(x);
    UNROLL for (uint q = 0; q < TURN_RADIX; ++q) values[q] = x[q];
  }
#else
  UNROLL for (uint round = 0; round < ROUNDS(count); ++round) {
    if (!has_item_in(&share, round, count)) continue;
    const uint k = item_in(&share, round);
    Bins bins = bins_to_turn(line, k, scale);
    bins.bin = through_formula(&share, k, bins.bin);
    if (INPUT_VALUES == PAIRS) bins.opposite = through_formula(&share, POINTS - k, bins.opposite);
    put_turned(line, k, bins);
  }
#endif
}
#endif

INLINE void transform_lines(global const T* input, global T* output, const Line* line, Lines lines,
                            T2 turn_scale) {
  read_lines(input, line, lines);
  if (!READS_FORMULA) prefetch_share(input, line->pass);
  AWAIT_READS;
  run_stages(line);
#if TURNS
  turn_lines(line, lines, turn_scale);
  AWAIT_READS;
  run_stages_back(line);
#endif
  write_lines(output, line, lines);
}

#if TOTALS != NO_TOTALS
// Each line has WRITERS work-items, as write_lines shares it out.
INLINE void write_totals(const Line* first_line, Lines lines) {
  const Share share = share_out(first_line, lines, OUTPUT_ACCESS, WRITERS);
  if (!share.has_work) return;
  const Formulas* formulas = first_line->formulas;
  const Spot spot = output_spot(formulas, first_line->pass, share.group, 0);
  if (TOTALS == TOTALS_OF_LINES)
    return write_total(formulas, spot, share.first, formulas->totals[0]);
  for (uint at = share.first; at < formulas->given.job.output.count; at += WRITERS)
    write_total(formulas, spot, at, formulas->array_totals[share.lane * TOTALS_PITCH + at]);
}
#endif

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void transform(FUSED_PARAMETERS) {
  local Complex values[LOCAL_VALUES];
  const PassArguments pass = pass_given;
  Formulas formulas = FORMULAS_OF_PARAMETERS;
  const Lines lines = {pass.lines.first + (long)group_number(&pass) * LANES, pass.lines.stop};
  const Line line = {values, 0, &pass, tables, scale, &formulas};
#if TOTALS == TOTALS_OF_ARRAYS
  local Total array_totals[LANES * TOTALS_PITCH];
  formulas.array_totals = array_totals;
  EACH_ITEM(item, TOTALS_PITCH) array_totals[item] = nothing();
  KEEP_LOOP for (int round = 0; round < given.job.rounds; ++round) {
    transform_lines(input, output, &line, lines, turn_scale);
    formulas.first_array += given.job.array_step;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  formulas.first_array = given.job.first_array;
  write_totals(&line, lines);
#elif TOTALS == TOTALS_OF_LINES
  formulas.totals[0] = nothing();
  transform_lines(input, output, &line, lines, turn_scale);
  write_totals(&line, lines);
#else
  transform_lines(input, output, &line, lines, turn_scale);
#endif
}
