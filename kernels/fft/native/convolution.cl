// Bluestein's algorithm for lines too long for one kernel: what comes before, between and after two
// transforms of the padded length. line.cl explains the method. T is float or double.
#include "fft/native/convolution.h"
#ifndef T
#define T float
#define T2 float2
#define RUN 1
#endif

static T2 multiply(T2 a, T2 b) { return (T2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
static T2 conjugate(T2 a) { return (T2)(a.x, -a.y); }

typedef struct {
  long outer, j, inner;
  long item;  // In C order.
} Index;

static Index index_of(const Convolution* job, long length, long item) {
  const long row = item / job->inner_count;
  return (Index){row / length, row % length, item % job->inner_count, item};
}

static Index after(const Convolution* job, long length, Index at) {
  ++at.item;
  if (++at.inner == job->inner_count) at.inner = 0, ++at.j;
  if (at.j == length) at.j = 0, ++at.outer;
  return at;
}

// A work-item takes runs of RUN neighbours, which spares a CPU the divisions.
#define EACH_INDEX(at, length)                                                             \
  const long items = job.outer_count * (length)*job.inner_count;                           \
  for (long run = get_global_id(0) * RUN; run < items; run += get_global_size(0) * RUN)    \
    for (Index at = index_of(&job, (length), run); at.item < run + RUN && at.item < items; \
         at = after(&job, (length), at))

// In real numbers.
static long offset_in(const Convolution* job, DenseLines lines, Index at) {
  return (lines.offset + (at.outer * lines.pitch + at.j) * job->inner_count + at.inner)
         << lines.is_complex;
}

static long padded_offset(const Convolution* job, Index at) {
  return (at.outer * job->padded_length + at.j) * job->inner_count + at.inner;
}

// Half a spectrum is completed, without the imaginary parts that no real signal has.
static T2 read_input(global const T* input, const Convolution* job, Index at) {
  const bool is_mirrored = at.j >= job->input.length;
  if (is_mirrored) at.j = job->length - at.j;
  global const T* value = input + offset_in(job, job->input, at);
  const bool is_real_bin = !job->output.is_complex && (at.j == 0 || 2 * at.j == job->length);
  if (!job->input.is_complex || is_real_bin) return (T2)(value[0], 0);
  return (T2)(value[0], value[1] * (T)(is_mirrored ? -job->sign : job->sign));
}

kernel void pad_with_chirp(global const T* input, global T2* padded, global const T2* chirp,
                           const Convolution job) {
  EACH_INDEX(at, job.padded_length) {
    padded[padded_offset(&job, at)] =
        at.j < job.length ? multiply(read_input(input, &job, at), chirp[at.j]) : (T2)0;
  }
}

kernel void apply_filter(global T2* padded, global const T2* filter, const Convolution job) {
  EACH_INDEX(at, job.padded_length) {
    global T2* value = padded + padded_offset(&job, at);
    *value = conjugate(multiply(*value, filter[at.j]));
  }
}

kernel void crop_with_chirp(global const T2* padded, global T* output, global const T2* chirp,
                            const Convolution job, const T2 scale) {
  EACH_INDEX(at, job.output.length) {
    const T2 bin = multiply(conjugate(padded[padded_offset(&job, at)]), chirp[at.j]) * scale;
    const bool is_real_bin = !job.input.is_complex && (at.j == 0 || 2 * at.j == job.length);
    global T* value = output + offset_in(&job, job.output, at);
    value[0] = bin.x;
    if (job.output.is_complex) value[1] = is_real_bin ? 0 : bin.y;
  }
}
