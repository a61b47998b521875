// What a kernel tells the host of a bad index. Both C++ and OpenCL C include this.
#pragma once

#ifdef __cplusplus
namespace gpucompute::detail {
#endif

typedef struct {
  int has_happened;
  int user;  // An IndexUser.
  long index, length;
} IndexFault;

#ifdef __cplusplus
}  // namespace gpucompute::detail
#endif
