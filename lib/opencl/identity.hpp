#pragma once

#include "cache/key.hpp"
#include "opencl/opencl.hpp"

namespace gpucompute::detail {

/// The platform, the device and the driver, each with its version.
Manifest device_identity(const cl::Device& device);

/// The environment variables that can change what a driver compiles.
Manifest build_environment();

}  // namespace gpucompute::detail
