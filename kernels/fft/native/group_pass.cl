// A work-group's part of a pass on a GPU: the first LANES of some lines, which its work-items
// share.
//
// Where it can, the first stage takes its values straight from global memory, and the last gives
// them straight back, which saves two trips through local memory and two barriers.
#include "fft/native/line.cl"
#if READS_FORMULA || TURNS || WRITES_FORMULA
#include "fft/native/fused.cl"
#endif

// A work-item's part in reading or writing a line: the items from `first` on, in steps of
// `workers`.
typedef struct {
  Line line;
  LaneGroup group;
  uint lane, first, workers;
  bool has_work;
} Share;

// Lines are numbered in C order of their coordinates. Most passes count 1 on one axis or two.
INLINE LaneGroup locate(const PassArguments* pass, long number) {
  const bool has_columns =
      TWIDDLES != NO_TWIDDLES || INPUT_VALUES == FOLDED || OUTPUT_VALUES == FOLDED;
  const long lanes = HAS_LANES ? pass->counts[LANE_AXIS] : 1;
  const long columns = has_columns ? pass->counts[MIDDLE_AXIS] : 1;
  const long row = (ulong)number / lanes, outer = (ulong)row / columns;
  return (LaneGroup){{outer, row - outer * columns, number - row * lanes}, 1, 0, 0, 0};
}

INLINE Share share_of_line(const Line* first_line, Lines lines, uint lane, uint first, uint workers,
                           bool has_work) {
  Share share = {*first_line, locate(first_line->pass, lines.first + lane), lane, first, workers,
                 has_work};
  share.line.values += lane * LINE_PITCH;
  share.line.column = share.group.coordinates[COLUMN_AXIS];
  return share;
}

// Of `count` items in each line.
#define ROUNDS(count) DIVIDE_UP(count, GROUP_SIZE / LANES)

// Neighbouring work-items take neighbours in memory, so the input and the output may each give a
// work-item another line.
INLINE Share share_out(const Line* first_line, Lines lines, int access, uint count) {
  const uint workers = DIVIDE_UP(count, ROUNDS(count)), item = get_local_id(0);
  const uint lane = access == ALONG ? item / workers : item % LANES;
  return share_of_line(first_line, lines, lane, access == ALONG ? item % workers : item / LANES,
                       workers, item < LANES * workers && lines.first + lane < lines.stop);
}

INLINE uint item_in(const Share* share, uint round) {
  return share->first + round * share->workers;
}
INLINE bool has_item_in(const Share* share, uint round, uint count) {
  return (round + 1) * share->workers <= count || item_in(share, round) < count;
}

// Short rows give each work-item too few neighbours. Where no butterfly, twiddle or total ties it
// to one line, the work-group goes through all its lines as through one.
#define IS_FLAT(access) \
  ((access) == ALONG && TWIDDLES == NO_TWIDDLES && !TOTALS && LANES > 1 && GROUP_SIZE / LANES <= 32)
#define VALUE_ROUNDS(access, count) \
  (IS_FLAT(access) ? DIVIDE_UP(LANES * (count), GROUP_SIZE) : ROUNDS(count))

// For a work-item that has any work. If it has none in this round, it is still at a value that
// exists.
INLINE Share share_in_round(const Line* first_line, Lines lines, int access, uint count,
                            uint round) {
  if (IS_FLAT(access)) {
    const uint item = get_local_id(0) + round * GROUP_SIZE;
    const bool has_work = item / count < (uint)min(lines.stop - lines.first, (long)LANES);
    return share_of_line(first_line, lines, has_work ? item / count : 0, item % count, 0, has_work);
  }
  Share share = share_out(first_line, lines, access, count);
  share.has_work = has_item_in(&share, round, count);
  if (!share.has_work) share.workers = 0;
  return share;
}

INLINE bool has_any_work(const Line* first_line, Lines lines, int access, uint count) {
  return IS_FLAT(access) ? lines.first < lines.stop
                         : share_out(first_line, lines, access, count).has_work;
}

// pass_twiddle(first + times * step). Its lookups are scattered, so a work-item makes few: the
// compiler shares these three among all `times`, and the last two are the same for a whole line.
INLINE Complex stepped_twiddle(const Line* line, uint first, uint times, uint step) {
  Complex twiddle = pass_twiddle(line, first);
  if (times >= 4) twiddle = multiply(twiddle, pass_twiddle(line, times / 4 * 4 * step));
  return times % 4 == 0 ? twiddle : multiply(twiddle, pass_twiddle(line, times % 4 * step));
}

// pass_twiddle(POINTS - k), from that of k.
INLINE Complex opposite_twiddle(const Line* line, Complex twiddle) {
  return multiply(pass_twiddle(line, POINTS), conjugate(twiddle));
}

INLINE Complex read_input(global const T* input, const Share* share, long j) {
  const Line* line = &share->line;
#if READS_FORMULA
  return spread(read_formula(line->formulas, line->pass,
                             input_spot(line->formulas, line->pass, share->group, 0), j));
#else
  return spread(read_value(input, line->pass, INPUT_VALUES, INPUT_ACCESS, share->group, 0, j,
                           FETCHES_NEIGHBOURS));
#endif
}

#if WRITES_FORMULA
typedef Targets Destination;

INLINE Spot spot_of_share(const Share* share) {
  return output_spot(share->line.formulas, share->line.pass, share->group, 0);
}
INLINE Destination destination(const Share* share, long k, bool is_output) {
  return targets_of(share->line.formulas, share->line.pass, spot_of_share(share),
                    share->group.coordinates[LANE_AXIS], k, is_output);
}
#else
typedef long Destination;
INLINE Destination destination(const Share* share, long k, bool is_output) { return k; }
#endif

INLINE void write_to(global T* output, const Share* share, const Destination to, Complex value) {
  const Line* line = &share->line;
#if WRITES_FORMULA
  write_formula(line->formulas, line->pass, spot_of_share(share), share->lane, to,
                (T2)(value.re, value.im));
#else
  write_value(output, line->pass, OUTPUT_VALUES, OUTPUT_ACCESS, share->group, 0, to,
              (T2)(value.re, value.im), STREAMS_OUTPUT);
#endif
}

INLINE void write_output(global T* output, const Share* share, long k, Complex value,
                         Complex twiddle) {
  write_to(output, share, destination(share, k, true), as_output(&share->line, k, value, twiddle));
}

// A formula's operands are loaded for eight values together. No load may pass a store, or the
// branch in a division, so one by one they would each wait for memory.
// This goes through the batch that starts at `q`, if one does.
#define EACH_FETCHED_AT(q, ahead, stop) \
  UNROLL for (uint nth = 0, ahead = q; nth < 8; ++nth, ++ahead) if (q % 8 == 0 && ahead < stop)

#if FIRST_STAGE_READS
INLINE void read_lines(global const T* input, const Line* first_line, Lines lines) {
  const uint span = WORK_POINTS / FIRST_RADIX;
  const Share share = share_out(first_line, lines, INPUT_ACCESS, span);
  const Line* line = &share.line;
  if (!share.has_work) return;
  KEEP_LOOP for (uint round = 0; round < ROUNDS(span); ++round) {
    if (!has_item_in(&share, round, span)) break;
    const uint first = item_in(&share, round);
    Complex x[FIRST_RADIX];
    UNROLL for (uint q = 0; q < FIRST_RADIX; ++q) {
      const long j = (long)first + q * span;
      const bool is_padding = q * span >= POINTS || ((q + 1) * span > POINTS && j >= POINTS);
      const uint known = is_padding ? 0 : j;
      const Complex value = as_input(line, read_input(input, &share, is_padding ? 0 : j),
                                     stepped_twiddle(line, first, q, span));
      x[q] = is_padding ? make(0, 0) : as_point(line, known, value);
    }
    DFT(FIRST_RADIX)(x);
    JOIN(twiddle_, FIRST_RADIX)(x, TABLE_AT(stages) + first, span);
    UNROLL for (uint q = 0; q < FIRST_RADIX; ++q) line->values[first + q * place(span)] = x[q];
  }
}
#else
// As many values as a butterfly keeps in registers.
#define LOADS_AT_ONCE (LARGER(LARGER(FIRST_RADIX, LAST_RADIX), 8) / (UNTANGLES_INPUT ? 2 : 1) + 1)

INLINE void read_lines(global const T* input, const Line* first_line, Lines lines) {
  pad_with_zeros(first_line);
  const uint count = TAKES_BINS ? POINTS / 2 + 1 : POINTS,
             rounds = VALUE_ROUNDS(INPUT_ACCESS, count);
  if (!has_any_work(first_line, lines, INPUT_ACCESS, count)) return;
  UNROLL for (uint start = 0; start < rounds; start += LOADS_AT_ONCE) {
    // No branch stands between the loads, so that they all wait for memory together.
    Complex values[LOADS_AT_ONCE], opposites[LOADS_AT_ONCE];
    UNROLL for (uint at = 0; at < LOADS_AT_ONCE; ++at) {
      if (start + at >= rounds) break;
      const Share share = share_in_round(first_line, lines, INPUT_ACCESS, count, start + at);
      const long j = (long)share.first + (start + at) * share.workers;
      values[at] = opposites[at] = read_input(input, &share, j);
      if (UNTANGLES_INPUT) opposites[at] = read_input(input, &share, POINTS - j);
    }
    UNROLL for (uint at = 0; at < LOADS_AT_ONCE; ++at) {
      if (start + at >= rounds) break;
      const Share share = share_in_round(first_line, lines, INPUT_ACCESS, count, start + at);
      if (!share.has_work) continue;
      const Line* line = &share.line;
      const uint j = item_in(&share, start + at);
      const Complex twiddle = stepped_twiddle(line, share.first, start + at, share.workers);
      const Complex value = as_input(line, values[at], twiddle);
      if (TAKES_BINS) {
        put_bins(line, j, value, as_input(line, opposites[at], opposite_twiddle(line, twiddle)));
      } else {
        line->values[place(j)] = as_point(line, j, value);
      }
    }
  }
}
#endif

#if LAST_STAGE_WRITES
// Butterflies are taken in the order of their bins, so that neighbours write side by side.
// WRITES_IN_ORDER in fused.cl depends on the order of the writes in either function.
INLINE void write_lines(global T* output, const Line* first_line, Lines lines) {
  const uint step = (ENDS_IN_ORDER ? WORK_POINTS : ROW_POINTS) / LAST_RADIX;
  const uint butterflies = WORK_POINTS / LAST_RADIX;
  const Share share = share_out(first_line, lines, OUTPUT_ACCESS, butterflies);
  const Line* line = &share.line;
  if (!share.has_work) return;
  KEEP_LOOP for (uint round = 0; round < ROUNDS(butterflies); ++round) {
    if (!has_item_in(&share, round, butterflies)) break;
    const uint item = item_in(&share, round);
    const uint first = ROW_POINTS == POINTS ? item : item / step * ROW_POINTS + item % step;
    Complex x[LAST_RADIX];
    if (ENDS_IN_ORDER) {
      UNROLL for (uint q = 0; q < LAST_RADIX; ++q) x[q] = line->values[first + q * place(step)];
      JOIN(twiddle_, LAST_RADIX)(x, TABLE_AT(stages) + first, step);
    } else {
      local const Complex* values = line->values + PLACE_OF_BIN(first);
      UNROLL for (uint q = 0; q < LAST_RADIX; ++q) x[q] = values[q];
    }
    DFT(LAST_RADIX)(x);
#define BIN(q) ((long)first + q * step)
#define IS_OUTPUT(q) ((q + 1) * step <= OUTPUTS || (q * step < OUTPUTS && BIN(q) < OUTPUTS))
    Destination to[LAST_RADIX];
    UNROLL for (uint q = 0; q < LAST_RADIX; ++q) {
      EACH_FETCHED_AT(q, ahead, LAST_RADIX) {
        to[ahead] = destination(&share, BIN(ahead), IS_OUTPUT(ahead));
      }
      if (IS_OUTPUT(q))
        write_to(output, &share, to[q],
                 as_output(line, BIN(q), as_bin(line, BIN(q), x[q]),
                           stepped_twiddle(line, first, q, step)));
    }
  }
}
#else
INLINE void write_lines(global T* output, const Line* first_line, Lines lines) {
  const uint count = UNTANGLES_OUTPUT ? POINTS / 2 + 1 : OUTPUTS;
  if (!has_any_work(first_line, lines, OUTPUT_ACCESS, count)) return;
  UNROLL for (uint round = 0; round < VALUE_ROUNDS(OUTPUT_ACCESS, count); ++round) {
    const Share share = share_in_round(first_line, lines, OUTPUT_ACCESS, count, round);
    if (!share.has_work) continue;
    const Line* line = &share.line;
    const uint k = item_in(&share, round);
    const Complex twiddle = stepped_twiddle(line, share.first, round, share.workers);
    if (UNTANGLES_OUTPUT) {
      const Bins bins = real_bins(line, k);
      write_output(output, &share, k, bins.bin, twiddle);
      if (2 * k != POINTS)
        write_output(output, &share, POINTS - (long)k, bins.opposite,
                     opposite_twiddle(line, twiddle));
    } else {
      write_output(output, &share, k, final_value(line, k), twiddle);
    }
  }
}
#endif

#if TOTALS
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

#if TURNS
#include "fft/native/group_turn.cl"
#endif

// A frame calls read_lines, this and finish_lines. In place, one work-item writes what another has
// read.
#define AWAIT_READS barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

INLINE void finish_lines(global T* output, const Line* line, Lines lines) {
  run_stages(line);
#if TURNS
#if TOTALS && TOTALS == TOTALS_OF_ARRAYS
  barrier(CLK_LOCAL_MEM_FENCE);  // Without it, PoCL skips a turn that directly follows the reads.
#endif
  turn_lines(line, lines);
  AWAIT_READS;
  run_stages_back(line);
#endif
#if TOTALS && TOTALS == TOTALS_OF_LINES
  line->formulas->totals[0] = start_of_line_total();
  write_lines(output, line, lines);
  write_totals(line, lines);
#else
  write_lines(output, line, lines);
#endif
}
