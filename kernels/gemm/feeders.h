// Both C++ and OpenCL C include this.
#pragma once

#ifdef __cplusplus
namespace gpucompute::detail {
#endif

// Further work-items of a work-group on Hopper, which see to its operands. One does the work, but
// only four whole warps can give up their registers.
enum { FEEDERS = 128 };

#ifdef __cplusplus
}  // namespace gpucompute::detail
#endif
