#include "opencl/identity.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "core/errors.hpp"

namespace gpucompute::detail {

Manifest device_identity(const cl::Device& device) {
  const auto platform = platform_of(device);
  // PoCL names its LLVM only in the platform's version, and its CPU target only in the device's.
  return {{"platform", fmt::format("{}, {}", query<CL_PLATFORM_NAME>(platform),
                                   query<CL_PLATFORM_VERSION>(platform))},
          {"device",
           fmt::format("{}, {}", query<CL_DEVICE_NAME>(device), query<CL_DEVICE_VERSION>(device))},
          {"driver", query<CL_DRIVER_VERSION>(device)}};
}

Manifest build_environment() {
  // Whole families count, so that a variable that a later driver adds cannot leave stale code.
  constexpr std::array<std::string_view, 10> families{
      "POCL_",        "AMD_OCL_",   "AMD_COMGR_",
      "IGC_",         "CL_CONFIG_", "RUSTICL_",
      "CLOVER_",      "OCLGRIND_",  "OverrideDefaultFP64Settings",
      "HSA_OVERRIDE_"};
  constexpr std::array<std::string_view, 14> harmless{"AMD_COMGR_CACHE_DIR",
                                                      "OCLGRIND_LOG",
                                                      "POCL_CACHE_DIR",
                                                      "POCL_KERNEL_CACHE",
                                                      "POCL_DEBUG",
                                                      "POCL_DEVICES",
                                                      "POCL_MEMORY_LIMIT",
                                                      "POCL_AFFINITY",
                                                      "POCL_MAX_PTHREAD_COUNT",
                                                      "POCL_PTHREAD_MIN_THREADS",
                                                      "POCL_CPU_MAX_CU_COUNT",
                                                      "POCL_CPU_MIN_CU_COUNT",
                                                      "POCL_SIGFPE_HANDLER",
                                                      "POCL_TRACING"};
  Manifest manifest;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view setting = *entry;
    const auto name = setting.substr(0, setting.find('='));
    if (std::ranges::any_of(families, [&](auto family) { return name.starts_with(family); }) &&
        std::ranges::find(harmless, name) == harmless.end()) {
      manifest[fmt::format("variable {}", name)] =
          setting.substr(std::min(name.size() + 1, setting.size()));
    }
  }
  return manifest;
}

}  // namespace gpucompute::detail
