// The sizes of the kernels in this folder. Both C++ and OpenCL C include this.
#pragma once

#ifdef __cplusplus
namespace gpucompute::detail {
#endif

enum {
  WIDE_ROWS = 128,            // Of the results of one work-group.
  WIDE_COLUMNS = 256,         // Likewise.
  WIDE_DOUBLE_COLUMNS = 128,  // In f64, whose sums take twice the registers.
  WIDE_GROUP = 256,           // Work-items that hold its sums.
  COMBINERS = 8,              // Work-groups that rebuild them from residues.
  TENSOR_MAP_BYTES = 128,
  CHUNK_BYTES = 16,   // Of one copy to local memory, which must be aligned to that.
  BLOCK_BYTES = 128,  // Of each line, that are multiplied at a time.
  LIMB_BITS = 19,     // An i64 is cut into three limbs of so many bits to find its residues.
  PIECE_BITS = 38,    // An integer modulo all the moduli is held in three doubles of so many bits.
};

// What the kernels of Ozaki's scheme found out.
enum { OZAKI_IS_DONE, OZAKI_IS_REFUSED, OZAKI_VERDICT_SIZE };

#ifdef __cplusplus
}  // namespace gpucompute::detail
#endif
