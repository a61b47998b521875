// What map.cl and reduce.cl take after their Walk. Both C++ and OpenCL C include this.
#pragma once

#ifdef __cplusplus
namespace gpucompute::detail {
#endif

typedef struct {
  long chunks;      // In all.
  long tile_shift;  // A tile is 2^tile_shift chunks wide.
} MapJob;

typedef struct {
  long outputs, terms;  // Places in the kept axes and in the reduced ones.
  long depth_shift;     // 2^depth_shift work-items share an output...
  long run;             // ...and each adds this many terms.
  long part_stride;     // Between the results of work-groups that share an output.
  long divisor;
} ReduceJob;

#ifdef __cplusplus
}  // namespace gpucompute::detail
#endif
