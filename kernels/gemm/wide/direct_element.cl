// The type that the direct kernels multiply, as tiles.cl wants it told.
//   ELEMENT_BYTES  2 for f16 and 8 for f64
#pragma once
#if ELEMENT_BYTES == 8
#define REAL double
#define IS_HALF 0
#else
#define ELEMENT_BYTES 2
#define REAL float
#define IS_HALF 1
#endif
#define PARTS 1
#include "gemm/wide/sums.cl"
