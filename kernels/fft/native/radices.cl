// The butterflies of a program. The library writes this file for each; this one is for 24 = 6 * 4.
#pragma once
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
