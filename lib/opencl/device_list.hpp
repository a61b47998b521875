#pragma once

#include <gpucompute/context.hpp>
#include <vector>

#include "opencl/opencl.hpp"

namespace gpucompute::detail {

struct FoundDevice {
  cl::Device handle;
  DeviceInfo info;
};

/// Best first.
const std::vector<FoundDevice>& all_devices();
DeviceInfo describe_device(const cl::Device& device);

/// These throw DeviceNotFound.
FoundDevice select_device(const ContextOptions& options);
FoundDevice find_device(const DeviceInfo& info);

/// The cause and the remedy, for when the list is empty.
std::string why_there_is_no_device();

}  // namespace gpucompute::detail
