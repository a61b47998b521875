// What each kernel here takes by value, after its Walk if it has one. Both C++ and OpenCL C include
// this.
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

typedef struct {
  long lines, parts;  // Each line is scanned in this many parts...
  long part_chunks;   // ...of this length.
  long depth_shift;   // 2^depth_shift work-items share a part.
  long capacity;      // Of each line's list.
} ScanJob;

typedef struct {
  long count;
} ScatterJob;

typedef struct {
  long rows, columns;  // Of each image's sums.
  long planes;         // Of taps, which add to the same sums.
  long interleaved;    // Images that follow each other within a column's step.
} StencilJob;

typedef struct {
  long chunks, group_chunks;  // In all, and for each work-group.
  long bins;
} TallyJob;

enum { selected_places = 3 };  // One selection finds this many places of each row.

typedef struct {
  long rows, length;
  long places[selected_places];
} RowsJob;

enum { radix_bits = 8, radix = 1 << radix_bits };

typedef struct {
  long offset, length;      // Of the first row, and of each.
  long stretch, stretches;  // A work-group takes this many elements, and a row this many of those.
  long shift;               // Of the digit in the key.
} RadixJob;

#ifdef __cplusplus
}  // namespace gpucompute::detail
#endif
