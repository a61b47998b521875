// The transform of lines in local memory, whichever frame brings them there.
//
// Under Bluestein's algorithm the stages convolve: as 2 j k = j^2 + k^2 - (k - j)^2, a transform of
// any length is a convolution with a chirp, which transforms of a convenient length can do.
#ifndef POINTS
#include "fft/native/first_pass.cl"
#endif
#include "fft/native/memory.cl"
#include "fft/native/radices.cl"

// Where a pass of a long transform multiplies by the twiddles between two passes.
#define NO_TWIDDLES 0
#define ON_INPUT 1
#define ON_OUTPUT 2

#define USES_BLUESTEIN (WORK_POINTS > POINTS)
#define TAKES_REALS ARE_REALS(INPUT_VALUES)
#define GIVES_REALS ARE_REALS(OUTPUT_VALUES)
// Half the spectrum of a real signal, which a round trip keeps to itself.
#define TAKES_BINS (GIVES_REALS && !TURNS)
#define GIVES_BINS (TAKES_REALS && !TURNS)
#define UNTANGLES_INPUT (TAKES_BINS && OUTPUT_VALUES == PAIRS)
#define UNTANGLES_OUTPUT (GIVES_BINS && INPUT_VALUES == PAIRS)
// Whether the last stage leaves its values in their natural order.
#define ENDS_IN_ORDER (USES_BLUESTEIN || TURNS)
#define PLACE_OF_SPECTRUM(k) (USES_BLUESTEIN ? place(k) : PLACE_OF_BIN((k)))

typedef struct {
  local Complex* values;
  long column;  // Of a long transform's matrix; in a vector, the first lane's.
  const PassArguments* pass;
  global const T2* tables;
  T2 scale;                   // Of the outputs' real and imaginary parts.
  struct Formulas* formulas;  // See formulas.cl.
  T2 turn_scale;              // Of the spectrum in a round trip.
} Line;

#define TABLE_AT(name) (line->tables + line->pass->tables.name)
#define TABLE(name, index) spread(TABLE_AT(name)[index])

// The index of a line's value in local memory. Without the gaps, values that are a power of two
// apart would meet in one bank, or in one set of a cache.
INLINE uint place(uint index) { return index + index / GAP_EVERY; }

// w^(k * column), from tables that are far shorter than the transform.
INLINE Complex pass_twiddle(const Line* line, uint k) {
  if (TWIDDLES == NO_TWIDDLES) return make(1, 0);
  const ulong turn = (ulong)k * (uint)line->column;
  const uint bits = line->pass->fine_bits;
  const Complex twiddle =
      nudge(TABLE(coarse, (uint)(turn >> bits)), TABLE(fine, (uint)turn & ((1U << bits) - 1)));
  if (VECTOR_WIDTH == 1 || COLUMN_AXIS != LANE_AXIS) return twiddle;
  return nudge(twiddle, ((global const Complex*)TABLE_AT(lane_steps))[k]);
}

// At k and at POINTS - k.
typedef struct {
  Complex bin, opposite;
} Bins;

// Reals in pairs make a complex signal of half the length, whose bins k and POINTS - k hold the
// spectra of the even and the odd values. This gives twice those two bins of the real signal. It is
// its own inverse, up to conjugates and a factor.
INLINE Bins untangle(const Line* line, uint k, Complex bin, Complex opposite) {
  const Complex evens = add(bin, conjugate(opposite));
  const Complex odds = multiply(times_minus_i(subtract(bin, conjugate(opposite))), TABLE(real, k));
  return (Bins){add(evens, odds), conjugate(subtract(evens, odds))};
}

INLINE Complex as_input(const Line* line, Complex value, Complex twiddle) {
  if (!TAKES_REALS) value.im *= (T)line->pass->sign;
  // Untangling doubles, and halving only afterwards could be too late for the largest numbers.
  if (INPUT_VALUES == PAIRS) value = make(value.re * 0.5f, value.im * 0.5f);
  return TWIDDLES == ON_INPUT ? multiply(value, twiddle) : value;
}

// What the stages take for value j of the complex transform.
INLINE Complex as_point(const Line* line, uint j, Complex value) {
  return USES_BLUESTEIN ? multiply(value, TABLE(chirp, j)) : value;
}

// Turns bins k and POINTS - k of a real signal into the stages' input. An odd signal has no use for
// the second. The imaginary parts that no real signal has are ignored.
INLINE void put_bins(const Line* line, uint k, Complex bin, Complex opposite) {
  if (k == 0) bin.im = opposite.im = 0;
  const Bins points =
      OUTPUT_VALUES == PAIRS ? untangle(line, k, bin, opposite) : (Bins){bin, conjugate(bin)};
  if (k != 0)
    line->values[TURNS ? PLACE_OF_SPECTRUM(POINTS - k) : place(POINTS - k)] =
        as_point(line, POINTS - k, points.opposite);
  line->values[TURNS ? PLACE_OF_SPECTRUM(k) : place(k)] = as_point(line, k, points.bin);
}

// All the work-group's lines lie in local memory side by side, unless a vector holds them all.
#define LOCAL_LINES (LANES / VECTOR_WIDTH)
#define SYNCHRONIZE \
  if (GROUP_SIZE > 1) barrier(CLK_LOCAL_MEM_FENCE)

// Shares out `count` items of each line.
#define EACH_ITEM(item, count)                                                               \
  KEEP_LOOP for (uint round = 0, item = GROUP_SIZE > 1 ? get_local_id(0) : 0;                \
                 round < DIVIDE_UP(LOCAL_LINES * (count), GROUP_SIZE);                       \
                 ++round, item += GROUP_SIZE) if (LOCAL_LINES * (count) % GROUP_SIZE == 0 || \
                                                  item < LOCAL_LINES * (count))

// Here and below, `line` is the first of them.
INLINE void pad_with_zeros(const Line* line) {
#if USES_BLUESTEIN
  EACH_ITEM(item, WORK_POINTS - POINTS) {
    line->values[item % LOCAL_LINES * LINE_PITCH + place(POINTS + item / LOCAL_LINES)] = make(0, 0);
  }
#endif
}

typedef struct {
  local Complex* values;
  uint number;  // In its line.
} Butterfly;

// Neighbouring work-items must find their values in different banks. They take neighbouring lines
// if there are enough, and else neighbouring values. In a span too short for that they take the
// same place in each of the stretches that the first stage has left, which are an odd way apart.
INLINE Butterfly butterfly_at(const Line* line, uint item, uint radix, uint span) {
  const uint each = WORK_POINTS / radix;
  const bool has_few_lines = LOCAL_LINES < 4;
  const uint lane = has_few_lines && LOCAL_LINES > 1 ? item / each : item % LOCAL_LINES;
  uint number = has_few_lines && LOCAL_LINES > 1 ? item % each : item / LOCAL_LINES;
  const bool has_short_span = span < 32 && span != 16 && radix * span < WORK_POINTS;
  if (GROUP_SIZE > 1 && has_few_lines && has_short_span)
    number = number % FIRST_RADIX * (each / FIRST_RADIX) + number / FIRST_RADIX;
  return (Butterfly){
      line->values + lane * LINE_PITCH + place(number / span * span * radix + number % span),
      number};
}

#define RUN_STAGE(function, radix, span, first_twiddle)                                          \
  EACH_ITEM(item, WORK_POINTS / radix) {                                                         \
    const Butterfly at = butterfly_at(line, item, radix, span);                                  \
    function##radix(at.values, place(span), TABLE_AT(stages) + first_twiddle + at.number % span, \
                    span);                                                                       \
  }                                                                                              \
  SYNCHRONIZE;
#define FORWARD(radix, span, first_twiddle) RUN_STAGE(forward_, radix, span, first_twiddle)
#define TRANSPOSED(radix, span, first_twiddle) RUN_STAGE(transposed_, radix, span, first_twiddle)
#define FILTER(radix)                                                             \
  EACH_ITEM(item, WORK_POINTS / radix) {                                          \
    const Butterfly at = butterfly_at(line, item, radix, 1);                      \
    filter_##radix(at.values, TABLE_AT(filter) + at.number, WORK_POINTS / radix); \
  }                                                                               \
  SYNCHRONIZE;

INLINE void run_stages(const Line* line){STAGES}

// Bin k of the complex transform, from what the stages give for it.
INLINE Complex as_bin(const Line* line, uint k, Complex value) {
  return USES_BLUESTEIN ? multiply(conjugate(value), TABLE(chirp, k)) : value;
}

INLINE Complex complex_bin(const Line* line, uint k) {
  return as_bin(line, k, line->values[PLACE_OF_SPECTRUM(k)]);
}

// After all stages, those of the way back too.
INLINE Complex final_value(const Line* line, uint k) {
  return TURNS ? as_bin(line, k, line->values[place(k)]) : complex_bin(line, k);
}

// Of a signal that was taken in pairs.
INLINE Bins real_bins(const Line* line, uint k) {
  return untangle(line, k, complex_bin(line, k == POINTS ? 0 : k),
                  complex_bin(line, k == 0 ? 0 : POINTS - k));
}

INLINE Complex as_output(const Line* line, uint k, Complex value, Complex twiddle) {
  if (GIVES_BINS && (k == 0 || k == POINTS)) value.im = 0;
  if (TWIDDLES == ON_OUTPUT) value = multiply(value, twiddle);
  return make(value.re * line->scale.x, value.im * line->scale.y);
}
