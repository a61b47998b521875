#pragma once

#include "core/tensor.hpp"
#include "runtime/device.hpp"

namespace gpucompute::detail {

/// A tensor's buffer on a device.
class DeviceMemory : public Allocation {
 public:
  enum class Owner { pool, application };
  DeviceMemory(std::shared_ptr<Device> device, Block block, Owner owner, std::uintptr_t address = 0)
      : Allocation(address), device_(std::move(device)), block_(std::move(block)), owner_(owner) {}
  ~DeviceMemory() override;

  Device& device() const { return *device_; }
  cl_mem memory() const { return block_.memory.get(); }
  History* history() { return &block_.history; }
  /// The application has been given the buffer's handle.
  void mark_as_exposed() { is_exposed_ = true; }

 private:
  /// It may have retained the handle that it was given.
  bool is_held_by_application() const noexcept;

  std::shared_ptr<Device> device_;
  Block block_;
  Owner owner_;
  bool is_exposed_ = false;
};

inline DeviceMemory& device_memory_of(const Tensor& tensor) {
  return static_cast<DeviceMemory&>(allocation_of(tensor));
}
inline cl_mem memory_of(const Tensor& tensor) { return device_memory_of(tensor).memory(); }
inline History* history_of(const Tensor& tensor) { return device_memory_of(tensor).history(); }

}  // namespace gpucompute::detail
