#include "fft/engine.hpp"

#include "core/text.hpp"

namespace gpucompute::detail {

void check_buffer_size(const DeviceInfo& device, const Step& step, std::int64_t bytes) {
  const auto needed = static_cast<std::uint64_t>(bytes);
  if (needed <= device.max_allocation_bytes) return;
  fail<BufferTooLarge>("fft: {} needs a buffer of {}, and one on {} may take {}", to_string(step),
                       format_bytes(needed), device.name,
                       format_bytes(device.max_allocation_bytes));
}

bool outgrows_cache(const Device& device, std::int64_t bytes) {
  const Capabilities& capabilities = device.capabilities();
  return capabilities.groups_may_wait && 5 * bytes > 3 * capabilities.shared_cache_bytes;
}

}  // namespace gpucompute::detail
