#pragma once

#include <gpucompute/context.hpp>
#include <vector>

#include "runtime/opencl.hpp"

namespace gpucompute::detail {

struct FoundDevice {
  cl_device_id id;
  DeviceInfo info;
};

/// Best first.
const std::vector<FoundDevice>& all_devices();
DeviceInfo describe_device(cl_device_id device);
bool is_pocl(const DeviceInfo& info);

/// These throw DeviceNotFound.
FoundDevice select_device(const ContextOptions& options);
FoundDevice find_device(const DeviceInfo& info);

constexpr std::string_view no_driver_advice =
    "no OpenCL driver is installed; install your GPU vendor's (nvidia-opencl-icd, "
    "intel-opencl-icd or mesa-opencl-icd), or pocl-opencl-icd to run on the CPU";

}  // namespace gpucompute::detail
