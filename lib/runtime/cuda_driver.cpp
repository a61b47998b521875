#include "runtime/cuda_driver.hpp"

#include <array>

namespace gpucompute::detail {

CudaDriver::CudaDriver(cl_device_id device) {
  using Uuid = std::array<char, 16>;
  constexpr cl_device_info device_uuid = 0x106A;
  const auto wanted = device_property<Uuid>(device, device_uuid);
  if (!call("cuInit", 0U)) return;
  for (int ordinal = 0; call("cuDeviceGet", &card_, ordinal); ++ordinal) {
    Uuid uuid{};
    if (call("cuDeviceGetUuid_v2", &uuid, card_) && uuid == wanted) {
      call("cuDevicePrimaryCtxRetain", &context_, card_);
      return;
    }
  }
}

CudaDriver::~CudaDriver() {
  if (context_ != nullptr) call("cuDevicePrimaryCtxRelease_v2", card_);
}

void CudaDriver::pop_context() const {
  void* popped = nullptr;
  call("cuCtxPopCurrent_v2", &popped);
}

}  // namespace gpucompute::detail
