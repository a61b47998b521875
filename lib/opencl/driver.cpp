#include "opencl/driver.hpp"

#include "core/errors.hpp"
#include "opencl/vendors.hpp"

namespace gpucompute::detail {

std::unique_ptr<Driver> make_driver(const FoundDevice& device) {
  if (!device.info.unusable_because.empty())
    fail<Unsupported>("Context: {} is unusable: {}", device.info.name,
                      device.info.unusable_because);
  if (is_pocl(device.info)) return make_pocl_driver();
  if (is_nvidia(device.info)) return make_nvidia_driver(device.handle);
  if (!is_intel_cpu(device.info)) return std::make_unique<Driver>();
  // At exit, Intel's CPU runtime waits for queues that only its own threads could finish.
  cut_short_exits_of_forked_children();
  // Each of its threads runs a work-group to its end. So do PoCL's, but it miscompiles barriers in
  // branches.
  const auto cache_bytes = query<CL_DEVICE_GLOBAL_MEM_CACHE_SIZE>(device.handle);
  return std::make_unique<Driver>(Capabilities{
      .shared_cache_bytes = static_cast<std::int64_t>(cache_bytes), .groups_may_wait = true});
}

}  // namespace gpucompute::detail
