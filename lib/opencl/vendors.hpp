// For this folder, and for tools that choose a peer to compare with.
#pragma once

#include "opencl/driver.hpp"

namespace gpucompute::detail {

constexpr std::string_view pocl_platform = "Portable Computing Language";

inline bool is_pocl(const DeviceInfo& device) { return device.platform == pocl_platform; }
inline bool is_nvidia(const DeviceInfo& device) { return device.platform == "NVIDIA CUDA"; }
inline bool is_intel_cpu(const DeviceInfo& device) { return device.platform == "Intel(R) OpenCL"; }

std::unique_ptr<Driver> make_nvidia_driver(const cl::Device& device);
std::unique_ptr<Driver> make_pocl_driver();

/// What keeps PoCL from using its own folder, or "".
std::string pocl_folder_problem();

}  // namespace gpucompute::detail
