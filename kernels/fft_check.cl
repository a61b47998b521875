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

static bool is_edge(const Check check, long place) {
  return place == check.edges[0] || place == check.edges[1];
}

static T2 impulse(const Check check, long line, int number, long* place) {
  const ulong bits = mix(line * IMPULSES + number + 1);
  *place = (bits >> 16) % check.input.length;
  const T2 height = (T2)((bits & 255) + 128, (bits >> 8 & 255) + 128) / (number % 2 ? 256 : -256);
  return check.input.is_complex && !is_edge(check, *place) ? height : (T2)(height.x, 0);
}

// Finds this work-item's element, counted in T. False past the end.
static bool locate(const Check check, const Side side, long* line, long* j, long* at) {
  const long item = (long)get_group_id(0) * get_local_size(0) + get_local_id(0);
  const long inner = item % check.inner_count, outer = item / check.inner_count / side.length;
  *j = item / check.inner_count % side.length;
  *line = outer * check.inner_count + inner;
  *at = (side.offset + (outer * side.pitch + *j) * check.inner_count + inner) << side.is_complex;
  return *line < check.lines;
}

kernel void fill_signal(global T* input, const Check check) {
  long line, j, at, place;
  if (!locate(check, check.input, &line, &j, &at)) return;
  T2 value = 0;
  for (int number = 0; number < IMPULSES; ++number) {
    const T2 height = impulse(check, line, number, &place);
    if (place == j) value += height;
  }
  input[at] = value.x;
  if (check.input.is_complex) input[at + 1] = value.y;
}

kernel void compare_transform(global const T* output, global int* is_wrong, const Check check) {
  long line, k, at, j;
  if (!locate(check, check.output, &line, &k, &at)) return;
  T2 expected = 0;
  for (int number = 0; number < IMPULSES; ++number) {
    T2 height = impulse(check, line, number, &j);
    if (!is_edge(check, j)) height *= check.weight;
    const ulong turn = (ulong)(check.p_slope * j + check.p_start) *
                       (check.q_slope * k + check.q_start) % check.period;
    const T angle = check.sign * 2 * (T)turn / check.period;
    const T c = cospi(angle), s = sinpi(angle);
    expected += (T2)(height.x * c - height.y * s, height.x * s + height.y * c);
  }
  if (check.takes_sine) expected.x = expected.y;
  T error = fabs(output[at] * check.divisor - expected.x);
  if (check.output.is_complex) error += fabs(output[at + 1] * check.divisor - expected.y);
  if (!(error <= (sizeof(T) == 4 ? 3e-4f : 1e-11f))) atomic_or(is_wrong, 1);
}
