// The argument of a pass: one kernel that transforms many lines. Both C++ and OpenCL C include
// this.
#pragma once

#ifdef __cplusplus
namespace gpucompute::detail::native {
#endif

// A line has three coordinates. The lines that are transformed together, the lanes, are neighbours
// in the last.
enum { OUTER_AXIS, MIDDLE_AXIS, LANE_AXIS };

// Value j of a line lies at offset + coordinates . strides + j * step, all counted in real numbers.
typedef struct {
  long offset, strides[3], step;
} Placement;

// Where each table starts in the buffer that holds them all. With w(n) = exp(-2 pi i / n):
typedef struct {
  long stages;      // For each stage, w(radix * span)^(q * j) at (q - 1) * span + j.
  long real;        // w(2 * POINTS)^k.
  long chirp;       // w(2 * POINTS)^(j * j).
  long filter;      // The spectrum of the conjugate chirp: output q of each last butterfly in turn.
  long coarse;      // w(period)^(t << fine_bits).
  long fine;        // w(period)^t - 1.
  long lane_steps;  // For each k, w(period)^(k * lane) - 1 as LANES real and LANES imaginary parts.
} TableStarts;

// By their numbers in C order of the coordinates.
typedef struct {
  long first, stop;
} Lines;

// The part of the input that a launch prefetches, and each work-group's share, in real numbers.
typedef struct {
  long first, share;  // Of the first work-group.
  long start, stop;   // Of the input.
} Prefetch;

typedef struct {
  long counts[3];
  // Complex lines that lie side by side at each coordinate on the lanes' axis. Mostly 1; arrays too
  // narrow to fill the lanes then share them.
  long bundle;
  Placement input, output;
  long groups_of_lanes;  // On a CPU.
  Lines lines;           // On a GPU: those of this launch.
  long goes_backward;    // On a GPU: whether its work-groups start with the last.
  Prefetch prefetch;
  TableStarts tables;
  long fine_bits;
  long folded_length;  // Of the real signal whose spectrum is folded.
  long edge_lane;      // The lane besides 0 whose mirror image is itself.
  long sign;           // Of imaginary parts: an inverse is the forward transform of the conjugate.
} PassArguments;

#ifdef __cplusplus
}  // namespace gpucompute::detail::native
#endif
