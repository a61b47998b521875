// The middle of a round trip: the spectrum stays where the stages left it, goes through a formula,
// and becomes the input of the way back. That is the stages again under Bluestein's algorithm, and
// else their transposes, which take the bins in just this order.
#pragma once
#ifndef POINTS
#include "fft/native/line.cl"
#endif

// A real signal's bins go two at a time.
#define TURNED_ITEMS (TAKES_REALS ? POINTS / 2 + 1 : POINTS)

INLINE Complex scaled(Complex value, T2 scale) {
  return make(value.re * scale.x, value.im * scale.y);
}

// As the formula takes them. `opposite` is only for a signal that was taken in pairs.
INLINE Bins bins_to_turn(const Line* line, uint k) {
  Bins bins = INPUT_VALUES == PAIRS ? real_bins(line, k) : (Bins){complex_bin(line, k), make(0, 0)};
  if (TAKES_REALS && k == 0) bins.bin.im = bins.opposite.im = 0;
  return (Bins){scaled(bins.bin, line->turn_scale), scaled(bins.opposite, line->turn_scale)};
}

// The way back has the other sign.
INLINE Complex as_turned(const Line* line, Complex bin) {
  return make(bin.re, bin.im * (T)-line->pass->sign);
}

INLINE void put_turned(const Line* line, uint k, Bins bins) {
  if (TAKES_REALS) {
    put_bins(line, k, as_turned(line, bins.bin), as_turned(line, bins.opposite));
  } else {
    line->values[PLACE_OF_SPECTRUM(k)] = as_point(line, k, as_turned(line, bins.bin));
  }
}

INLINE void run_stages_back(const Line* line) { STAGES_BACK }
