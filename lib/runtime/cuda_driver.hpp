#pragma once

#include "core/shared_library.hpp"
#include "runtime/opencl.hpp"

namespace gpucompute::detail {

/// libcuda, which comes with NVIDIA's driver, and its context on the card behind an OpenCL device.
class CudaDriver {
 public:
  explicit CudaDriver(cl_device_id device);
  CudaDriver(const CudaDriver&) = delete;
  CudaDriver& operator=(const CudaDriver&) = delete;
  ~CudaDriver();

  /// False if CUDA cannot reach the card.
  bool push_context() const { return context_ != nullptr && call("cuCtxPushCurrent_v2", context_); }
  void pop_context() const;

  /// The arguments' types must be the function's own.
  template <class... Args>
  bool call(const char* name, Args... args) const {
    auto* function = library_.find<int(Args...)>(name);
    return function != nullptr && function(args...) == 0;
  }

 private:
  SharedLibrary library_{{"libcuda.so.1"}};
  int card_ = 0;
  void* context_ = nullptr;
};

}  // namespace gpucompute::detail
