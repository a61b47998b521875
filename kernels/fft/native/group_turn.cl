// The middle of a round trip on a GPU. group_pass.cl includes this.
#include "fft/native/turn.cl"
#if USES_BLUESTEIN
#error "nothing here pads the way back with zeros"
#endif

INLINE Complex through_formula(const Share* share, uint k, Complex bin) {
  const Formulas* formulas = share->line.formulas;
  return spread(turn_formula(formulas, input_spot(formulas, share->line.pass, share->group, 0), k,
                             (T2)(bin.re, bin.im)));
}

// With TURN_RADIX, the last stage and the first of the way back share their registers. Butterflies
// are taken in the order of their bins, so that neighbours load the formula's operands side by
// side.
INLINE void turn_lines(const Line* first_line, Lines lines) {
  const uint count = TURN_RADIX != 0 ? POINTS / LARGER(TURN_RADIX, 1) : TURNED_ITEMS;
  const Share share = share_out(first_line, lines, HAS_LANES ? ACROSS : ALONG, count);
  const Line* line = &share.line;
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
      const Complex bin = scaled(x[q], line->turn_scale);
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
    Bins bins = bins_to_turn(line, k);
    bins.bin = through_formula(&share, k, bins.bin);
    if (INPUT_VALUES == PAIRS) bins.opposite = through_formula(&share, POINTS - k, bins.opposite);
    put_turned(line, k, bins);
  }
#endif
}
