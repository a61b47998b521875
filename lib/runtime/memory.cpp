#include "runtime/memory.hpp"

namespace gpucompute::detail {

DeviceMemory::~DeviceMemory() {
  if (is_in_phase(Phase::forked)) return;
  if (owner_ == Owner::pool) {
    if (!is_held_by_application()) {
      device_->pool().release(std::move(block_));
      return;
    }
    device_->pool().disown(block_);
  }
  if (is_in_phase(Phase::running))
    device_->shared_buffers().retire(memory(), std::move(block_.history));
}

bool DeviceMemory::is_held_by_application() const noexcept {
  if (!is_exposed_ || !is_in_phase(Phase::running) || memory() == nullptr) return false;
  cl_uint references = 0;  // In doubt, the buffer must not be given out again.
  return block_.memory.getInfo(CL_MEM_REFERENCE_COUNT, &references) != CL_SUCCESS || references > 1;
}

}  // namespace gpucompute::detail
