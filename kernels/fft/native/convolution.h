// The argument of the kernels in convolution.cl. Both C++ and OpenCL C include this.
#pragma once

#ifdef __cplusplus
namespace gpucompute::detail::native {
#endif

// Value j of line (outer, inner) lies at offset + (outer * pitch + j) * inner_count + inner.
typedef struct {
  long offset, length, pitch, is_complex;
} DenseLines;

typedef struct {
  DenseLines input, output;
  long outer_count, inner_count;
  long length, padded_length;
  long sign;  // Of imaginary parts: an inverse is the forward transform of the conjugate.
} Convolution;

#ifdef __cplusplus
}  // namespace gpucompute::detail::native
#endif
