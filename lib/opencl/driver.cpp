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
  // At exit, Intel's CPU runtime waits for queues that only its own threads could finish.
  if (is_intel_cpu(device.info)) cut_short_exits_of_forked_children();
  return std::make_unique<Driver>();
}

}  // namespace gpucompute::detail
