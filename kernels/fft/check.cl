// Checks an FFT plan on a signal whose transform has a closed form: a few impulses in each line, at
// places and of heights that differ from line to line. T is float or double.
#ifndef T
#define T float
#define T2 float2
#endif
#define IMPULSES 6

// Element j of line (outer, inner) lies at offset + (outer * pitch + j) * inner_count + inner.
typedef struct {
  long length, pitch, offset, is_complex;
} Side;

// Every transform is y[k] = sum over j of weight[j] x[j] exp(sign 2 pi i p(j) q(k) / period), or
// its real or imaginary part, with p and q linear.
typedef struct {
  Side input, output;
  long inner_count, lines;
  long p_slope, p_start, q_slope, q_start, period, sign;
  long takes_sine;
  long weight, edges[2];  // The weight is 1 at the edges.
  long divisor;
} Check;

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

static bool is_edge(const Check check, long place) {
  return place == check.edges[0] || place == check.edges[1];
}

static T2 impulse(const Check check, long line, int number, long* place) {
  const ulong bits = mix(line * IMPULSES + number + 1);
  *place = (bits >> 16) % check.input.length;
  const T2 height = (T2)((bits & 255) + 128, (bits >> 8 & 255) + 128) / (number % 2 ? 256 : -256);
  return check.input.is_complex && !is_edge(check, *place) ? height : (T2)(height.x, 0);
}

// Some drivers launch fewer work-items than a large array has elements, so each takes several.
#define EACH_ITEM(side) \
  for (long item = get_global_id(0); item < check.lines * (side).length; item += get_global_size(0))

// Finds an element, counted in T.
static void locate(const Check check, const Side side, long item, long* line, long* j, long* at) {
  const long inner = item % check.inner_count, outer = item / check.inner_count / side.length;
  *j = item / check.inner_count % side.length;
  *line = outer * check.inner_count + inner;
  *at = (side.offset + (outer * side.pitch + *j) * check.inner_count + inner) << side.is_complex;
}

kernel void fill_signal(global T* input, const Check check) {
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

kernel void compare_transform(global const T* output, global int* is_wrong, const Check check) {
  EACH_ITEM(check.output) {
    long line, k, at, j;
    locate(check, check.output, item, &line, &k, &at);
    T2 expected = 0;
    for (int number = 0; number < IMPULSES; ++number) {
      T2 height = impulse(check, line, number, &j);
      if (!is_edge(check, j)) height *= check.weight;
      const ulong turn = product_modulo(check.p_slope * j + check.p_start,
                                        check.q_slope * k + check.q_start, check.period);
      const T angle = check.sign * 2 * (T)turn / check.period;
      const T c = cospi(angle), s = sinpi(angle);
      expected += (T2)(height.x * c - height.y * s, height.x * s + height.y * c);
    }
    if (check.takes_sine) expected.x = expected.y;
    T error = fabs(output[at] * check.divisor - expected.x);
    if (check.output.is_complex) error += fabs(output[at + 1] * check.divisor - expected.y);
    if (!(error <= (sizeof(T) == 4 ? 3e-4f : 1e-11f))) atomic_or(is_wrong, 1);
  }
}
