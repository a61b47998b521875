// Checks an FFT plan on a signal whose transform has a closed form: a few impulses in each line, at
// places and of heights that differ from line to line. T is float or double.
#include "fft/known_answer.h"
#ifndef T
#define T float
#define T2 float2
#endif
#define IMPULSES 6
#define TOLERANCE (sizeof(T) == 4 ? 3e-4f : 1e-11f)

static ulong mix(ulong x) {
  x = (x ^ (x >> 31)) * 0x9E3779B97F4A7C15;
  x = (x ^ (x >> 29)) * 0xBF58476D1CE4E5B9;
  return x ^ (x >> 32);
}

// For numbers up to 2^36, whose product may not fit 64 bits.
static ulong product_modulo(ulong a, ulong b, ulong modulus) {
  if ((a | b) >> 32 == 0) return a * b % modulus;
  return ((a * (b >> 18) % modulus << 18) + a * (b & 0x3FFFF)) % modulus;
}

static bool is_edge(const KnownAnswer check, long place) {
  return place == check.edges[0] || place == check.edges[1];
}

static T2 impulse(const KnownAnswer check, long line, int number, long* place) {
  const ulong bits = mix(line * IMPULSES + number + 1);
  *place = (bits >> 16) % check.input.length;
  const T2 height = (T2)((bits & 255) + 128, (bits >> 8 & 255) + 128) / (number % 2 ? 256 : -256);
  return check.input.is_complex && !is_edge(check, *place) ? height : (T2)(height.x, 0);
}

// Some drivers launch fewer work-items than a large array has elements, so each takes several.
#define EACH_ITEM(of) \
  for (long item = get_global_id(0); item < check.lines * (of).length; item += get_global_size(0))

// Finds an element, counted in T.
static void locate(const KnownAnswer check, const SignalLines of, long item, long* line, long* j,
                   long* at) {
  const long inner = item % check.inner_count, outer = item / check.inner_count / of.length;
  *j = item / check.inner_count % of.length;
  *line = outer * check.inner_count + inner;
  *at = (of.offset + (outer * of.pitch + *j) * check.inner_count + inner) << of.is_complex;
}

kernel void fill_signal(global T* input, const KnownAnswer check) {
  EACH_ITEM(check.input) {
    long line, j, at, place;
    locate(check, check.input, item, &line, &j, &at);
    T2 value = 0;
    for (int number = 0; number < IMPULSES; ++number) {
      const T2 height = impulse(check, line, number, &place);
      if (place == j) value += height;
    }
    input[at] = value.x;
    if (check.input.is_complex) input[at + 1] = value.y;
  }
}

kernel void compare_transform(global const T* output, global int* is_wrong,
                              const KnownAnswer check) {
  EACH_ITEM(check.output) {
    long line, k, at, j;
    locate(check, check.output, item, &line, &k, &at);
    T2 expected = 0;
    for (int number = 0; number < IMPULSES; ++number) {
      T2 height = impulse(check, line, number, &j);
      if (!is_edge(check, j)) height *= check.weight;
      const ulong turn = product_modulo(check.p.slope * j + check.p.start,
                                        check.q.slope * k + check.q.start, check.period);
      const T angle = check.sign * 2 * (T)turn / check.period;
      const T c = cospi(angle), s = sinpi(angle);
      expected += (T2)(height.x * c - height.y * s, height.x * s + height.y * c);
    }
    if (check.takes_sine) expected.x = expected.y;
    T error = fabs(output[at] * check.divisor - expected.x);
    if (check.output.is_complex) error += fabs(output[at + 1] * check.divisor - expected.y);
    if (!(error <= TOLERANCE)) atomic_or(is_wrong, 1);
  }
}

// For two steps in one, against the two that have passed apart. `check` is the second's, with the
// divisor of both. The first leaves no zeros, so the sums are longer.
kernel void compare_outputs(global const T* output, global const T* expected, global int* is_wrong,
                            const KnownAnswer check) {
  EACH_ITEM(check.output) {
    long line, k, at;
    locate(check, check.output, item, &line, &k, &at);
    T error = fabs(output[at] - expected[at]);
    if (check.output.is_complex) error += fabs(output[at + 1] - expected[at + 1]);
    if (!(error * check.divisor <= TOLERANCE * sqrt((T)check.period))) atomic_or(is_wrong, 1);
  }
}
