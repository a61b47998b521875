#include "runtime/pinned.hpp"

#include "core/errors.hpp"

namespace gpucompute::detail {
namespace {

struct Registry {
  struct Range {
    const std::byte* start;
    std::weak_ptr<void> memory;
    cl_context context;
  };
  std::mutex mutex;
  std::map<const std::byte*, Range> ranges_by_end;
};

Registry& registry() {
  static auto& all = *new Registry;  // A static HostBuffer may outlive any static of ours.
  return all;
}

}  // namespace

std::shared_ptr<void> allocate_pinned(Device& device, std::size_t bytes) {
  if (bytes == 0) return nullptr;
  const auto action = fmt::format("allocating {} bytes of pinned memory", bytes);
  auto buffer =
      create<cl::Buffer>(action, device.context(),
                         cl_mem_flags{CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR}, bytes, nullptr);
  cl_int status = CL_SUCCESS;
  auto* start = static_cast<std::byte*>(device.service_queue().enqueueMapBuffer(
      buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, nullptr, nullptr, &status));
  check(status, action);
  const auto unmap = [owner = device.shared_from_this(), buffer, bytes](std::byte* mapped) {
    if (!is_in_phase(Phase::running)) return;
    {
      const std::scoped_lock lock(registry().mutex);
      registry().ranges_by_end.erase(mapped + bytes);
    }
    owner->service_queue().enqueueUnmapMemObject(buffer, mapped);
    owner->service_queue().finish();
  };
  std::shared_ptr<void> memory(start, unmap);
  const std::scoped_lock lock(registry().mutex);
  registry().ranges_by_end[start + bytes] = {start, memory, device.context().get()};
  return memory;
}

Pinned find_pinned(const void* address) {
  const auto* byte = static_cast<const std::byte*>(address);
  const std::scoped_lock lock(registry().mutex);
  const auto found = registry().ranges_by_end.upper_bound(byte);
  if (found == registry().ranges_by_end.end() || std::less<>()(byte, found->second.start))
    return {};
  return {found->second.memory.lock(), found->second.context};
}

}  // namespace gpucompute::detail
