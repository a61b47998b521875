// The arguments of the kernels in this folder. Both C++ and OpenCL C include this.
#pragma once

#ifdef __cplusplus
namespace gpucompute::detail {
#endif

enum {
  WARP = 32,               // Work-items that hold a part of a tile together.
  STEP = 8,                // The depth that a warp multiplies at a time.
  STRIP_ROWS = 6,          // A CPU keeps this many rows of two vectors in its registers.
  MOST_LINES = 192,        // Of each operand, in a CPU's tile.
  MOST_ADDERS = 256,       // In a work-group that adds slices.
  MOST_COUNTED_ROWS = 32,  // Of tiles, in a Gram matrix whose idle ones are not launched.
  LONGEST_ROW = 4096,      // Of a CPU's tile that is a single row.
  LONG_COLUMN = 4096,      // Bytes. A CPU reads several columns at a time if they have as many.
};

// A or B. A line is a row of A or a column of B.
typedef struct {
  long offset, batch_stride, line_stride, depth_stride;
  long lines, is_conjugated;
  long tile_lines, tiles;
  long imaginary;  // How far a narrow value's imaginary part lies from its real part.
} NativeFactor;

typedef struct {
  NativeFactor a, b;
  long offset, batch_stride, row_stride, column_stride, batches;  // Of C.
  long depth, slices, slice_depth;  // Several work-groups share a tile's depth when tiles are few.
  long is_gram;                     // B is A's transpose, so the lower half mirrors the upper.
  long tiles;        // Of each matrix. If under a.tiles * b.tiles, only those that are computed.
  long first_group;  // Of this launch.
} NativeJob;

#ifdef __cplusplus
}  // namespace gpucompute::detail
#endif
