#include "runtime/pool.hpp"

#include <algorithm>
#include <bit>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace gpucompute::detail {
namespace {

/// Blocks that another queue still uses are passed over, so that queues overlap; but only this
/// many, so that a host that runs ahead does not fill the device.
constexpr int max_busy_blocks = 2;

/// Eight classes per doubling, and none coarser than 2 MiB.
std::uint64_t size_class(std::uint64_t bytes) {
  const auto step = std::clamp<std::uint64_t>(std::bit_floor(bytes) / 8, 256, 2 << 20);
  return (bytes + step - 1) / step * step;
}

}  // namespace

cl_mem_flags buffer_flags(const DeviceInfo& device) {
  // PoCL would otherwise allocate at the buffer's first use, and abort if it cannot.
  return CL_MEM_READ_WRITE | (device.type == DeviceType::cpu ? CL_MEM_ALLOC_HOST_PTR : 0);
}

Pool::Pool(const cl::Context& context, const DeviceInfo& device, Scheduler& scheduler,
           std::function<cl_int(cl_mem)> commit, std::function<void()> reclaim)
    : context_(context),
      device_(device),
      scheduler_(scheduler),
      commit_(std::move(commit)),
      reclaim_(std::move(reclaim)) {}

Block Pool::acquire(std::uint64_t bytes, StreamId stream) {
  if (bytes == 0) return {};
  const auto largest = device_.max_allocation_bytes;
  const auto rounded = std::min(size_class(bytes), std::max(bytes, largest));
  if (auto block = reuse(rounded, stream)) return std::move(*block);
  if (auto block = allocate(rounded)) return std::move(*block);
  reclaim_();
  trim();
  scheduler_.finish_all();  // The driver frees a buffer only once its commands have run.
  if (auto block = allocate(rounded)) return std::move(*block);
  fail<OutOfMemory>("cannot allocate {}: the device has {}, of which this context holds {}{}",
                    format_bytes(bytes), format_bytes(device_.memory_bytes),
                    format_bytes(stats().active_bytes),
                    bytes > largest ? ", and one buffer may take " + format_bytes(largest) : "");
}

std::optional<Block> Pool::reuse(std::uint64_t bytes, StreamId stream) {
  const std::scoped_lock lock(mutex_);
  const auto [first, last] = idle_.equal_range(bytes);
  auto chosen = std::find_if(first, last, [&](const auto& idle) {
    return scheduler_.is_free_for(stream, idle.second.block.history);
  });
  if (chosen == last) {
    if (std::distance(first, last) < max_busy_blocks) return std::nullopt;
    chosen = first;
  }
  auto block = std::move(chosen->second.block);
  idle_.erase(chosen);
  stats_.pooled_bytes -= bytes;
  count_as_active(bytes);
  return block;
}

std::optional<Block> Pool::allocate(std::uint64_t bytes) {
  {
    // Sizes that never come back must not pile up: keep no more idle than a few working sets.
    const std::scoped_lock lock(mutex_);
    const auto limit = std::max<std::uint64_t>(4 * stats_.peak_bytes, 64 << 20);
    while (!idle_.empty() && stats_.pooled_bytes > limit) {
      const auto oldest =
          std::ranges::min_element(idle_, {}, [](const auto& idle) { return idle.second.since; });
      stats_.pooled_bytes -= oldest->first;
      idle_.erase(oldest);
    }
    // CPU drivers promise any amount, and the kernel kills the process later.
    if (stats_.active_bytes + stats_.pooled_bytes + bytes > device_.memory_bytes)
      return std::nullopt;
  }
  cl_int status = CL_SUCCESS;
  cl::Buffer memory(context_, buffer_flags(device_), bytes, nullptr, &status);
  if (status == CL_SUCCESS) status = commit_(memory.get());
  if (status == CL_INVALID_BUFFER_SIZE || status == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
      status == CL_OUT_OF_RESOURCES || status == CL_OUT_OF_HOST_MEMORY) {
    return std::nullopt;
  }
  check(status, "allocation");
  const std::scoped_lock lock(mutex_);
  ++stats_.driver_allocations;
  count_as_active(bytes);
  return Block{std::move(memory), bytes};
}

void Pool::count_as_active(std::uint64_t bytes) {
  stats_.active_bytes += bytes;
  stats_.peak_bytes = std::max(stats_.peak_bytes, stats_.active_bytes);
}

void Pool::release(Block block) {
  const auto bytes = block.bytes;
  if (bytes == 0) return;
  const std::scoped_lock lock(mutex_);
  stats_.active_bytes -= bytes;
  stats_.pooled_bytes += bytes;
  idle_.emplace(bytes, Idle{std::move(block), ++releases_});
}

void Pool::disown(const Block& block) {
  const std::scoped_lock lock(mutex_);
  stats_.active_bytes -= block.bytes;
}

void Pool::trim() {
  decltype(idle_) dropped;
  const std::scoped_lock lock(mutex_);
  dropped.swap(idle_);
  stats_.pooled_bytes = 0;
}

MemoryStats Pool::stats() {
  const std::scoped_lock lock(mutex_);
  return stats_;
}

}  // namespace gpucompute::detail
