#pragma once

#include "cache/key.hpp"
#include "opencl/opencl.hpp"

namespace gpucompute::detail {

/// The platform, the device and the driver, each with its version.
Manifest device_identity(cl_device_id device);

/// The environment variables that can change what a driver compiles.
Manifest build_environment();

}  // namespace gpucompute::detail
