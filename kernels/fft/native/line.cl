// The transform of a line in local memory. A frame gives it the inputs with put_input, calls
// transform_line, and asks for the outputs with get_output. It defines SYNCHRONIZE first.
#include "fft/native/memory.cl"
#include "fft/native/radices.cl"
#ifndef SYNCHRONIZE
#define SYNCHRONIZE
#endif

// Where a pass of a long transform multiplies by the twiddles between two passes.
#define NO_TWIDDLES 0
#define ON_INPUT 1
#define ON_OUTPUT 2

#define USES_BLUESTEIN (WORK_POINTS > POINTS)
#define TAKES_REALS ARE_REALS(INPUT_VALUES)
#define GIVES_REALS ARE_REALS(OUTPUT_VALUES)

// Counts from 0 to `count`, each worker taking its share.
#define SHARE(index, count) for (uint index = line->worker; index < (count); index += WORKERS)

typedef struct {
  local Complex* values;
  uint worker;
  long column;  // Of a long transform's matrix; in a vector, the first lane's.
  const PassArguments* pass;
  global const T2* tables;
  global const uint* bin_places;  // Where the stages leave each bin.
  T2 scale;                       // Of the outputs' real and imaginary parts.
} Line;

#define TABLE(name, index) spread(line->tables[line->pass->tables.name + (index)])

// w^(k * column), from tables that are far shorter than the transform.
INLINE Complex pass_twiddle(const Line* line, uint k) {
  const long turn = k * line->column, bits = line->pass->fine_bits;
  const Complex twiddle =
      nudge(TABLE(coarse, turn >> bits), TABLE(fine, turn & ((1L << bits) - 1)));
  if (VECTOR_WIDTH == 1 || COLUMN_AXIS != LANE_AXIS) return twiddle;
  return nudge(twiddle, ((global const Complex*)(line->tables + line->pass->tables.lane_steps))[k]);
}

// Reals in pairs make a complex signal of half the length, whose bins k and POINTS - k hold the
// spectra of the even and the odd values. This gives twice bin k of the real signal from those two.
// It is its own inverse, up to conjugates and a factor.
INLINE Complex untangle(const Line* line, uint k, Complex bin, Complex opposite) {
  const Complex evens = add(bin, conjugate(opposite));
  const Complex odds = times_minus_i(subtract(bin, conjugate(opposite)));
  return add(evens, multiply(odds, TABLE(real, k)));
}

INLINE Complex as_input(const Line* line, uint j, Complex value) {
  if (!TAKES_REALS) value.im *= (T)line->pass->sign;
  // Untangling doubles, and halving only afterwards could be too late for the largest numbers.
  if (INPUT_VALUES == PAIRS) value = make(value.re * 0.5f, value.im * 0.5f);
  return TWIDDLES == ON_INPUT ? multiply(value, pass_twiddle(line, j)) : value;
}

INLINE void put_input(const Line* line, uint j, Complex value) {
  line->values[place(j)] = as_input(line, j, value);
}

// Turns half a spectrum into the input of a complex transform. The imaginary parts that no real
// signal has are ignored.
INLINE void complete_spectrum(const Line* line) {
  SHARE(k, POINTS / 2 + 1) {
    Complex bin = line->values[place(k)];
    if (k == 0) bin.im = 0;
    Complex opposite = conjugate(bin);
    if (OUTPUT_VALUES == PAIRS) {
      Complex given = line->values[place(POINTS - k)];
      if (k == 0) given.im = 0;
      opposite = untangle(line, POINTS - k, given, bin);
      bin = untangle(line, k, bin, given);
    }
    if (k != 0) line->values[place(POINTS - k)] = opposite;
    line->values[place(k)] = bin;
  }
  SYNCHRONIZE;
}

#define RUN_STAGE(radix, span, first_twiddle, is_transposed)                                  \
  stage_##radix(line->values, line->worker, span,                                             \
                line->tables + line->pass->tables.stages + (first_twiddle), (is_transposed)); \
  SYNCHRONIZE;
#define FORWARD(radix, span, first_twiddle) RUN_STAGE(radix, span, first_twiddle, false)
#define TRANSPOSED(radix, span, first_twiddle) RUN_STAGE(radix, span, first_twiddle, true)

// Bluestein's algorithm: as 2 j k = j^2 + k^2 - (k - j)^2, a transform of any length is a
// convolution with a chirp, which transforms of a convenient length can do. This leaves its
// conjugate. The order of the bins does not matter to a product, so nothing is reordered.
INLINE void convolve_with_chirp(const Line* line) {
  SHARE(j, WORK_POINTS) {
    local Complex* value = line->values + place(j);
    *value = j < POINTS ? multiply(*value, TABLE(chirp, j)) : make(0, 0);
  }
  SYNCHRONIZE;
  EACH_STAGE(FORWARD)
  SHARE(k, WORK_POINTS) {
    local Complex* value = line->values + place(k);
    *value = conjugate(multiply(*value, TABLE(filter, k)));
  }
  SYNCHRONIZE;
  EACH_STAGE_BACKWARD(TRANSPOSED)
}

INLINE void transform_line(const Line* line) {
  if (GIVES_REALS) complete_spectrum(line);
#if USES_BLUESTEIN
  convolve_with_chirp(line);
#else
  EACH_STAGE(FORWARD)
#endif
}

INLINE Complex complex_bin(const Line* line, uint k) {
  if (USES_BLUESTEIN) return multiply(conjugate(line->values[place(k)]), TABLE(chirp, k));
  return line->values[line->bin_places[k]];
}

INLINE Complex as_output(const Line* line, uint k, Complex value) {
  if (TAKES_REALS && (k == 0 || k == POINTS)) value.im = 0;
  if (TWIDDLES == ON_OUTPUT) value = multiply(value, pass_twiddle(line, k));
  return make(value.re * line->scale.x, value.im * line->scale.y);
}

INLINE Complex get_output(const Line* line, uint k) {
  if (INPUT_VALUES != PAIRS) return as_output(line, k, complex_bin(line, k));
  const Complex bin = complex_bin(line, k == POINTS ? 0 : k);
  return as_output(line, k, untangle(line, k, bin, complex_bin(line, k == 0 ? 0 : POINTS - k)));
}
