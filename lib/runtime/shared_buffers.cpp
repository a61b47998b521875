#include "runtime/shared_buffers.hpp"

#include "runtime/memory.hpp"

namespace gpucompute::detail {

std::shared_ptr<DeviceMemory> SharedBuffers::adopt(cl_mem memory) {
  const std::scoped_lock lock(mutex_);
  auto& buffer = find_or_add(memory);
  auto allocation = buffer.allocation.lock();
  if (allocation) return allocation;
  Block block{.memory = retained<cl::Buffer>(memory), .history = std::exchange(buffer.history, {})};
  const void* address =
      device_.limits().shares_host_memory ? query<CL_MEM_HOST_PTR>(block.memory) : nullptr;
  allocation = std::make_shared<DeviceMemory>(device_.shared_from_this(), std::move(block),
                                              DeviceMemory::Owner::application,
                                              reinterpret_cast<std::uintptr_t>(address));
  buffer.allocation = allocation;
  return allocation;
}

void SharedBuffers::expose(const std::shared_ptr<DeviceMemory>& allocation) {
  const std::scoped_lock lock(mutex_);
  find_or_add(allocation->memory()).allocation = allocation;
  allocation->mark_as_exposed();
}

void SharedBuffers::retire(cl_mem memory, History history) {
  device_.scheduler().give_events(history);
  const std::scoped_lock lock(mutex_);
  find_or_add(memory).history = std::move(history);
}

SharedBuffers::Buffer& SharedBuffers::find_or_add(cl_mem memory) {
  if (const auto known = buffers_.find(memory); known != buffers_.end()) return known->second;
  std::erase_if(buffers_, [](const auto& entry) {
    const auto& [allocation, history] = entry.second;
    const auto is_over = [](const Use& use) { return has_ended(use.done); };
    return allocation.expired() && is_over(history.writer) &&
           std::ranges::all_of(history.readers, is_over);
  });
  return buffers_[memory];
}

}  // namespace gpucompute::detail
