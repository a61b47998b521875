// The argument of the kernels in check.cl. Both C++ and OpenCL C include this.
#pragma once

#ifdef __cplusplus
namespace gpucompute::detail {
#endif

// Element j of line (outer, inner) lies at offset + (outer * pitch + j) * inner_count + inner.
typedef struct {
  long length, pitch, offset, is_complex;
} SignalLines;

typedef struct {
  long slope, start;
} Linear;

// Every transform is y[k] = sum over j of weight[j] x[j] exp(sign 2 pi i p(j) q(k) / period), or
// its real or imaginary part.
typedef struct {
  SignalLines input, output;
  long inner_count, lines;
  Linear p, q;
  long period, sign;
  long takes_sine;
  long weight, edges[2];  // The weight is 1 at the edges.
  long divisor;
} KnownAnswer;

#ifdef __cplusplus
}  // namespace gpucompute::detail
#endif
