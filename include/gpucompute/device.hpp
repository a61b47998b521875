#pragma once

#include <cstdint>
#include <gpucompute/common.hpp>
#include <string>
#include <vector>

namespace gpucompute {

enum class DeviceType { gpu, cpu, accelerator };

struct DeviceInfo {
  std::string name, platform, vendor, driver_version;
  DeviceType type;
  int compute_units;
  std::uint64_t memory_bytes, max_allocation_bytes, local_memory_bytes;
  bool has_f16, has_f64, has_spirv;
  int ordinal = 0;                    // Tells apart devices whose name and platform are the same.
  std::string unusable_because = {};  // Empty, unless the library cannot run on the device.
};

/// Best first, and unusable ones last. Empty, not an error, when no driver is installed.
GPUCOMPUTE_API std::vector<DeviceInfo> list_devices();

GPUCOMPUTE_API std::string to_string(DeviceType type);

}  // namespace gpucompute
