#include "runtime/memory.hpp"

namespace gpucompute::detail {

DeviceMemory::~DeviceMemory() {
  if (is_in_phase(Phase::forked)) return;
  if (owner_ == Owner::pool) {
    // The application may have retained the handle that it was given.
    const bool is_still_held =
        is_exposed_ && is_in_phase(Phase::running) &&
        query<cl_uint>(clGetMemObjectInfo, memory(), cl_mem_info{CL_MEM_REFERENCE_COUNT}) > 1;
    if (!is_still_held) {
      device_->pool().release(std::move(block_));
      return;
    }
    device_->pool().disown(block_);
  }
  if (is_in_phase(Phase::running))
    device_->shared_buffers().retire(memory(), std::move(block_.history));
}

}  // namespace gpucompute::detail
