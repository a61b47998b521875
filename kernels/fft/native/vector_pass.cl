// A work-item's part of a pass on a CPU. It transforms LANES lines, one in each lane of a vector,
// so there is no barrier, and the only shuffles are those that bring lines in and out.
#include "fft/native/line.cl"
#include "fft/native/shuffles.cl"

#define MAY_BUNDLE (HAS_LANES && INPUT_VALUES == COMPLEX && OUTPUT_VALUES == COMPLEX)

INLINE LaneGroup lane_group(const PassArguments* pass, long number) {
  const int bundle = MAY_BUNDLE ? pass->bundle : 1;
  const long lines = pass->counts[LANE_AXIS] * bundle, in_a_row = DIVIDE_UP(lines, LANES);
  const long row = number / in_a_row, first_line = (number - row * in_a_row) * LANES;
  const long outer = row / pass->counts[MIDDLE_AXIS];
  return (LaneGroup){{outer, row - outer * pass->counts[MIDDLE_AXIS], first_line / bundle},
                     (int)min(lines - first_line, (long)LANES),
                     MAY_BUNDLE ? bundle : 0,
                     (int)(first_line % bundle),
                     (0xFFFF + bundle) / bundle};
}

// A spectrum waits in local memory until it is whole.
INLINE void put_input(const Line* line, uint j, Complex value) {
  value = as_input(line, value, pass_twiddle(line, j));
  line->values[place(j)] = TAKES_BINS ? value : as_point(line, j, value);
}

INLINE void complete_spectrum(const Line* line) {
  for (uint k = 0; k <= POINTS / 2; ++k)
    put_bins(line, k, line->values[place(k)], line->values[place(POINTS - k)]);
}

INLINE Complex get_output(const Line* line, uint k) {
  const Complex bin = UNTANGLES_OUTPUT ? real_bins(line, k).bin : final_value(line, k);
  return as_output(line, k, bin, pass_twiddle(line, k));
}

// Real numbers for each value, where a line is contiguous.
#define PARTS(values) ((values) == REAL ? 1 : 2)
// The values of a line that fill one vector.
#define TILE(values) (LANES / PARTS(values))

typedef union {
  Real halves[2];
  T2 lanes[LANES];
} Interleaved;

INLINE Interleaved zip(Complex whole) {
  return (Interleaved){
      {SHUFFLE(whole.re, whole.im, ZIP_LOW), SHUFFLE(whole.re, whole.im, ZIP_HIGH)}};
}

// Lanes that have no line of their own stand on the last one, so that no loop needs a branch.
// Writes go backward, so that the last line's own lane overwrites them.
INLINE int line_of(int lane, LaneGroup group) { return min(lane, group.lanes - 1); }

INLINE Complex read_lane_by_lane(global const T* input, const PassArguments* pass, LaneGroup group,
                                 uint j) {
  Interleaved values;
  UNROLL for (int lane = 0; lane < LANES; ++lane) {
    values.lanes[lane] =
        read_value(input, pass, INPUT_VALUES, INPUT_ACCESS, group, line_of(lane, group), j, false);
  }
  return unzip(values.halves[0], values.halves[1]);
}

INLINE void write_lane_by_lane(global T* output, const PassArguments* pass, LaneGroup group, uint k,
                               Complex whole) {
  const Interleaved values = zip(whole);
  UNROLL for (int lane = LANES - 1; lane >= 0; --lane) {
    write_value(output, pass, OUTPUT_VALUES, OUTPUT_ACCESS, group, line_of(lane, group), k,
                values.lanes[lane], false);
  }
}

INLINE bool lanes_fill_a_vector(const Placement* of, int values, LaneGroup group) {
  return group.lanes == LANES && of->strides[LANE_AXIS] == (ARE_REALS(values) ? 1 : 2);
}

// From the first lane's complex value to the last's.
#define LANE_SPAN (2 * (LANES - 1))

// Whether no lane is mirrored, and none is at a real bin.
INLINE bool is_before_the_fold(const PassArguments* pass, long at) {
  return at > 0 && at + LANE_SPAN < pass->folded_length;
}

INLINE Complex read_across(global const T* input, const PassArguments* pass, LaneGroup group,
                           uint j) {
  global const T* array = input + array_start(&pass->input, group);
  const long step = pass->input.step;
  const long at = line_start(&pass->input, group, 0) + (INPUT_VALUES == PAIRS ? 2 * j : j) * step;
  if (lanes_fill_a_vector(&pass->input, INPUT_VALUES, group)) {
    if (INPUT_VALUES == REAL) return make(load_vector(array + at), 0);
    if (INPUT_VALUES == PAIRS) return make(load_vector(array + at), load_vector(array + at + step));
    if (INPUT_VALUES == COMPLEX || is_before_the_fold(pass, at)) return load_complex(array + at);
    if (is_past_the_fold(pass, at))
      return conjugate(reversed(load_complex(array + mirrored(pass, at + LANE_SPAN))));
  }
  return read_lane_by_lane(input, pass, group, j);
}

INLINE void write_across(global T* output, const PassArguments* pass, LaneGroup group, uint k,
                         Complex value) {
  global T* array = output + array_start(&pass->output, group);
  const long step = pass->output.step;
  const long at = line_start(&pass->output, group, 0) + (OUTPUT_VALUES == PAIRS ? 2 * k : k) * step;
  const long first_line = group.coordinates[LANE_AXIS];
  const bool is_whole = lanes_fill_a_vector(&pass->output, OUTPUT_VALUES, group);
  if (is_whole && GIVES_REALS) {
    store_vector(array + at, value.re);
    if (OUTPUT_VALUES == PAIRS) store_vector(array + at + step, value.im);
  } else if (is_whole && (OUTPUT_VALUES == COMPLEX || is_before_the_fold(pass, at))) {
    store_complex(array + at, value);
  } else if (is_whole && is_past_the_fold(pass, at) && first_line > 0 &&
             first_line + LANES - 1 != pass->edge_lane) {
    store_complex(array + mirrored(pass, at + LANE_SPAN), conjugate(reversed(value)));
  } else {
    write_lane_by_lane(output, pass, group, k, value);
  }
}

// Takes a vector from each line and transposes that tile. The last tile overlaps the one before.
INLINE void read_along(global const T* input, const Line* line, LaneGroup group) {
  const Placement* from = &line->pass->input;
  global const T* first = input + array_start(from, group) + line_start(from, group, 0);
  KEEP_LOOP for (uint next = 0; next < INPUTS; next += TILE(INPUT_VALUES)) {
    const uint j = min(next, (uint)(INPUTS - TILE(INPUT_VALUES)));
    global const T* source = first + j * PARTS(INPUT_VALUES);
    Real tile[LANES];
    UNROLL for (int lane = 0; lane < LANES; ++lane) {
      tile[lane] = load_vector(source + line_of(lane, group) * from->strides[LANE_AXIS]);
    }
    transpose(tile);
    UNROLL for (int at = 0; at < TILE(INPUT_VALUES); ++at) {
      put_input(line, j + at,
                INPUT_VALUES == REAL ? make(tile[at], 0) : make(tile[2 * at], tile[2 * at + 1]));
    }
  }
}

INLINE void write_along(global T* output, const Line* line, LaneGroup group) {
  const Placement* to = &line->pass->output;
  global T* first = output + array_start(to, group) + line_start(to, group, 0);
  KEEP_LOOP for (uint next = 0; next < OUTPUTS; next += TILE(OUTPUT_VALUES)) {
    const uint k = min(next, (uint)(OUTPUTS - TILE(OUTPUT_VALUES)));
    Real tile[LANES];
    UNROLL for (int at = 0; at < TILE(OUTPUT_VALUES); ++at) {
      const Complex value = get_output(line, k + at);
      tile[PARTS(OUTPUT_VALUES) * at] = value.re;
      if (OUTPUT_VALUES != REAL) tile[2 * at + 1] = value.im;
    }
    transpose(tile);
    global T* target = first + k * PARTS(OUTPUT_VALUES);
    UNROLL for (int lane = LANES - 1; lane >= 0; --lane) {
      store_vector(target + line_of(lane, group) * to->strides[LANE_AXIS], tile[lane]);
    }
  }
}

INLINE void read_lines(global const T* input, const Line* line, LaneGroup group) {
#if INPUT_ACCESS == ALONG && INPUTS >= TILE(INPUT_VALUES)
  read_along(input, line, group);
#else
  KEEP_LOOP for (uint j = 0; j < INPUTS; ++j) {
    put_input(line, j,
              INPUT_ACCESS == ACROSS ? read_across(input, line->pass, group, j)
                                     : read_lane_by_lane(input, line->pass, group, j));
  }
#endif
}

INLINE void write_lines(global T* output, const Line* line, LaneGroup group) {
#if OUTPUT_ACCESS == ALONG && OUTPUTS >= TILE(OUTPUT_VALUES)
  write_along(output, line, group);
#else
  KEEP_LOOP for (uint k = 0; k < OUTPUTS; ++k) {
    if (OUTPUT_ACCESS == ACROSS) {
      write_across(output, line->pass, group, k, get_output(line, k));
    } else {
      write_lane_by_lane(output, line->pass, group, k, get_output(line, k));
    }
  }
#endif
}

// Declares `number`, for each of this work-item's groups of lanes.
#define EACH_LANE_GROUP(number, pass)                                                 \
  const long share = DIVIDE_UP((pass).groups_of_lanes, get_num_groups(0));            \
  const long stop = min(share * (long)(get_group_id(0) + 1), (pass).groups_of_lanes); \
  for (long number = share * get_group_id(0); number < stop; ++number)

INLINE void transform_what_was_read(const Line* line) {
  if (TAKES_BINS) complete_spectrum(line);
  pad_with_zeros(line);
  run_stages(line);
}
