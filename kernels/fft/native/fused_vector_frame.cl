// A pass with formulas, on a CPU. They take one element at a time, so values go through a batch: a
// few of each line, which is about what one cache line of an operand holds.
#include "fft/native/fused.cl"

#include "fft/native/vector_pass.cl"

#include "fft/native/turn.cl"

#define BATCH 8
#define EACH_BATCH(first, count) KEEP_LOOP for (uint first = 0; first < (count); first += BATCH)
#define EACH_IN_BATCH(at, first, count) \
  KEEP_LOOP for (uint at = 0;           \
                 at < ((count) % BATCH == 0 ? BATCH : min((uint)BATCH, (count)-first)); ++at)
#define EACH_LINE(lane, group) KEEP_LOOP for (int lane = 0; lane < (group).lanes; ++lane)

INLINE Complex lanes_of(const Interleaved* values) {
  return unzip(values->halves[0], values->halves[1]);
}

#if READS_FORMULA
INLINE void read_formulas(const Line* line, LaneGroup group, const Spot spots[LANES]) {
  Interleaved batch[BATCH] = {0};
  EACH_BATCH(j, INPUTS) {
    EACH_LINE(lane, group) {
      const Spot spot = spots[lane];
      EACH_IN_BATCH(at, j, INPUTS)
      batch[at].lanes[lane] = read_formula(line->formulas, line->pass, spot, j + at);
    }
    EACH_IN_BATCH(at, j, INPUTS) put_input(line, j + at, lanes_of(&batch[at]));
  }
}
#endif

#if TURNS
INLINE void turn_lines(const Line* line, LaneGroup group, const Spot spots[LANES]) {
  Interleaved bins[BATCH], opposites[BATCH];
  EACH_BATCH(k, TURNED_ITEMS) {
    EACH_IN_BATCH(at, k, TURNED_ITEMS) {
      const Bins both = bins_to_turn(line, k + at);
      bins[at] = zip(both.bin);
      if (INPUT_VALUES == PAIRS) opposites[at] = zip(both.opposite);
    }
    EACH_LINE(lane, group) {
      const Spot spot = spots[lane];
      EACH_IN_BATCH(at, k, TURNED_ITEMS) {
        bins[at].lanes[lane] = turn_formula(line->formulas, spot, k + at, bins[at].lanes[lane]);
        if (INPUT_VALUES == PAIRS)
          opposites[at].lanes[lane] =
              turn_formula(line->formulas, spot, POINTS - (k + at), opposites[at].lanes[lane]);
      }
    }
    EACH_IN_BATCH(at, k, TURNED_ITEMS) {
      put_turned(line, k + at,
                 (Bins){lanes_of(&bins[at]),
                        INPUT_VALUES == PAIRS ? lanes_of(&opposites[at]) : make(0, 0)});
    }
  }
  pad_with_zeros(line);
}
#endif

#if WRITES_FORMULA
INLINE void write_formulas(const Line* line, LaneGroup group) {
  Spot spots[LANES];
  EACH_LINE(lane, group) spots[lane] = output_spot(line->formulas, line->pass, group, lane);
  Interleaved batch[BATCH];
  EACH_BATCH(k, OUTPUTS) {
    EACH_IN_BATCH(at, k, OUTPUTS) batch[at] = zip(get_output(line, k + at));
    EACH_LINE(lane, group) {
      const Spot spot = spots[lane];
      EACH_IN_BATCH(at, k, OUTPUTS) {
        const Targets to = targets_of(line->formulas, line->pass, spot,
                                      group.coordinates[LANE_AXIS] + lane, k + at, true);
        write_formula(line->formulas, line->pass, spot, lane, to, batch[at].lanes[lane]);
      }
    }
  }
}
#endif

INLINE void transform_lines(global const T* input, global T* output, const Line* line,
                            LaneGroup group) {
  Spot spots[LANES];
  if (READS_FORMULA || TURNS)
    EACH_LINE(lane, group) spots[lane] = input_spot(line->formulas, line->pass, group, lane);
#if READS_FORMULA
  read_formulas(line, group, spots);
#else
  read_lines(input, line, group);
#endif
  transform_what_was_read(line);
#if TURNS
  turn_lines(line, group, spots);
  run_stages_back(line);
#endif
#if WRITES_FORMULA
  write_formulas(line, group);
#else
  write_lines(output, line, group);
#endif
}

#if TOTALS != NO_TOTALS
INLINE void write_totals(const Line* line, LaneGroup group) {
  const Formulas* formulas = line->formulas;
  EACH_LINE(lane, group) {
    const Spot spot = output_spot(formulas, line->pass, group, lane);
    if (TOTALS == TOTALS_OF_LINES) write_total(formulas, spot, 0, formulas->totals[lane]);
    for (uint at = 0; TOTALS == TOTALS_OF_ARRAYS && at < formulas->given.job.output.count; ++at)
      write_total(formulas, spot, at, formulas->array_totals[lane * TOTALS_PITCH + at]);
  }
}
#endif

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void transform(PASS_PARAMETERS,
                                                                     FORMULA_PARAMETERS) {
  local Complex values[LOCAL_VALUES];
#if TOTALS == TOTALS_OF_ARRAYS
  local Total array_totals[LANES * TOTALS_PITCH];
#endif
  const PassArguments pass = pass_given;
  Formulas formulas = FORMULAS_OF_PARAMETERS;
  EACH_LANE_GROUP(number, pass) {
    const LaneGroup group = lane_group(&pass, number);
    const Line line = {values,    group.coordinates[COLUMN_AXIS], &pass, tables, scale, &formulas,
                       turn_scale};
#if TOTALS == TOTALS_OF_ARRAYS
    formulas.array_totals = array_totals;
    for (int at = 0; at < LANES * TOTALS_PITCH; ++at) array_totals[at] = nothing();
    KEEP_LOOP for (int round = 0; round < given.job.rounds; ++round) {
      transform_lines(input, output, &line, group);
      formulas.first_array += given.job.array_step;
    }
    formulas.first_array = given.job.first_array;
    write_totals(&line, group);
#elif TOTALS == TOTALS_OF_LINES
    for (int lane = 0; lane < LANES; ++lane) formulas.totals[lane] = start_of_line_total();
    transform_lines(input, output, &line, group);
    write_totals(&line, group);
#else
    transform_lines(input, output, &line, group);
#endif
  }
}
