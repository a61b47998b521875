#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "runtime/scheduler.hpp"

namespace gpucompute::detail {

class DeviceMemory;
class Device;

/// The buffers whose handles the application has. One cl_mem is one DeviceMemory, however often and
/// in whichever direction it changes hands, so its uses are ordered and seen to overlap.
class SharedBuffers {
 public:
  explicit SharedBuffers(Device& device) : device_(device) {}

  std::shared_ptr<DeviceMemory> adopt(cl_mem memory);
  void expose(const std::shared_ptr<DeviceMemory>& allocation);
  /// The last tensor on an adopted buffer is gone. Its commands still order a later adoption.
  void retire(cl_mem memory, History history);

 private:
  struct Buffer {
    std::weak_ptr<DeviceMemory> allocation;
    History history;  // From when the allocation ended.
  };
  Buffer& find_or_add(cl_mem memory);

  Device& device_;
  std::mutex mutex_;
  std::map<cl_mem, Buffer> buffers_;
};

}  // namespace gpucompute::detail
