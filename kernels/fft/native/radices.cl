// The butterflies and stages of a pass. The library writes this file for each kernel; this one is
// for 24 = 6 * 4.
#include "fft/native/arithmetic.cl"

constant T2 roots_3[] = {{1, 0}, {-0.5f, -0.8660254f}, {-0.5f, 0.8660254f}};
#define RADIX 3
#include "fft/native/butterfly_prime.cl"
#undef RADIX

#define RADIX 6
#define HEIGHT 3
#define WIDTH 2
#define ARE_COPRIME 1
#include "fft/native/butterfly_composite.cl"
#include "fft/native/stage.cl"
#undef RADIX

#define RADIX 4
#include "fft/native/stage.cl"
#undef RADIX

// X(radix, span, the first of its twiddles)
#define EACH_STAGE(X) X(6, 4, 0) X(4, 1, 20)
#define EACH_STAGE_BACKWARD(X) X(4, 1, 20) X(6, 4, 0)
