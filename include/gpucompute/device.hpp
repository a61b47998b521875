/// @file
/// The OpenCL devices that are installed.
#pragma once

#include <cstdint>
#include <gpucompute/common.hpp>
#include <string>
#include <vector>

namespace gpucompute {

/// The kind of a device.
enum class DeviceType {
  gpu,         ///< A graphics processor, discrete or integrated.
  cpu,         ///< The host's processor.
  accelerator  ///< Any other kind.
};

/// What the driver says of a device.
struct DeviceInfo {
  std::string name,    ///< The device's name.
      platform,        ///< The name of its OpenCL platform.
      vendor,          ///< Its maker.
      driver_version;  ///< The driver's version, in the driver's own words.
  /// GPU, CPU or accelerator.
  DeviceType type;
  /// Multiprocessors on a GPU, and usually hardware threads on a CPU.
  int compute_units;
  std::uint64_t memory_bytes,  ///< Global memory.
      max_allocation_bytes,    ///< The largest buffer that the driver promises.
      local_memory_bytes;      ///< Local memory for one work-group.
  bool has_f16,   ///< Whether your kernels can compute in `half`. Tensors of f16 work without it.
      has_f64,    ///< Whether it can compute in f64 and c128.
      has_spirv;  ///< Whether Context::build_spirv works.
  /// Tells apart devices whose name, platform and driver are the same.
  int ordinal = 0;
  /// Empty, unless the library cannot run on the device.
  std::string unusable_because = {};
};

/// Every device: best first, and unusable ones last. Empty, not an error, when no driver is
/// installed.
GPUCOMPUTE_API std::vector<DeviceInfo> list_devices();

/// "gpu", "cpu" or "accelerator".
GPUCOMPUTE_API std::string to_string(DeviceType type);

}  // namespace gpucompute
