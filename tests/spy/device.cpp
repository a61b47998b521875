// What the device says about itself.
#include <algorithm>
#include <array>
#include <cstring>

#include "interpose.hpp"

namespace {

using spy::is_set;
using spy::number;

/// The bytes to answer a query with, or nothing to leave it to the driver.
using Answer = std::optional<std::string>;

template <class T>
Answer value(const T& of) {
  return std::string(reinterpret_cast<const char*>(&of), sizeof of);
}
Answer text(const std::string& of) { return of + '\0'; }

Answer as_gpu(cl_device_info name) {
  switch (name) {
    case CL_DEVICE_TYPE: return value(cl_device_type{CL_DEVICE_TYPE_GPU});
    case CL_DEVICE_HOST_UNIFIED_MEMORY: return value(cl_bool{CL_FALSE});
    case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE: return value(cl_ulong{2 << 20});
    case CL_DEVICE_LOCAL_MEM_SIZE: return value(cl_ulong{48 << 10});
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return value(size_t{1024});
    case CL_DEVICE_MAX_WORK_ITEM_SIZES: return value(std::array<size_t, 3>{1024, 1024, 64});
    default: return {};
  }
}

Answer device_answer(cl_device_id device, cl_device_info name) {
  constexpr cl_device_info nvidia_major = 0x4000;
  constexpr cl_device_info nvidia_minor = 0x4001;
  if (const auto architecture = number("SPY_NVIDIA")) {
    if (name == nvidia_major) return value(static_cast<cl_uint>(*architecture / 10));
    if (name == nvidia_minor) return value(static_cast<cl_uint>(*architecture % 10));
  }
  if (name == CL_DEVICE_EXTENSIONS && is_set("SPY_NO_F64")) {
    std::array<char, 16384> all{};
    REAL(clGetDeviceInfo)(device, name, all.size(), all.data(), nullptr);
    *std::strstr(all.data(), "cl_khr_fp64") = '_';
    *std::strstr(all.data(), "cl_khr_int64_base_atomics") = '_';
    return text(all.data());
  }
  if (const auto bytes = number("SPY_MAX_ALLOCATION");
      bytes && name == CL_DEVICE_MAX_MEM_ALLOC_SIZE)
    return value(*bytes);
  if (const auto bits = number("SPY_ADDRESS_BITS"); bits && name == CL_DEVICE_ADDRESS_BITS)
    return value(static_cast<cl_uint>(*bits));
  if (name == CL_DEVICE_OPENCL_C_VERSION && is_set("SPY_OPENCL_1_1")) return text("OpenCL C 1.1 ");
  if (name == CL_DRIVER_VERSION && is_set("SPY_DRIVER")) return text(std::getenv("SPY_DRIVER"));
  if (is_set("SPY_ANONYMOUS") &&
      (name == CL_DEVICE_NAME || name == CL_DEVICE_VERSION || name == CL_DRIVER_VERSION))
    return text("OpenCL 1.2 anonymous");
  return is_set("SPY_GPU") ? as_gpu(name) : std::nullopt;
}

cl_int give(const std::string& answer, size_t size, void* into, size_t* needed) {
  if (needed != nullptr) *needed = answer.size();
  if (into != nullptr && size < answer.size()) return CL_INVALID_VALUE;
  if (into != nullptr) answer.copy(static_cast<char*>(into), size);
  return CL_SUCCESS;
}

}  // namespace

cl_int clGetPlatformIDs(cl_uint count, cl_platform_id* into, cl_uint* needed) {
  if (is_set("SPY_CUTS_LIST")) {
    if (char* colon = std::strchr(std::getenv("OCL_ICD_FILENAMES"), ':')) *colon = '\0';
  }
  return REAL(clGetPlatformIDs)(count, into, needed);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t size, void* into,
                       size_t* needed) {
  if (number("SPY_REFUSE_QUERY") == name) return CL_INVALID_VALUE;
  const auto answer = device_answer(device, name);
  return answer ? give(*answer, size, into, needed)
                : REAL(clGetDeviceInfo)(device, name, size, into, needed);
}

cl_int clGetEventInfo(cl_event event, cl_event_info name, size_t size, void* into, size_t* needed) {
  if (number("SPY_REFUSE_QUERY") == name) return CL_OUT_OF_RESOURCES;
  return REAL(clGetEventInfo)(event, name, size, into, needed);
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t size, void* into,
                         size_t* needed) {
  Answer answer;
  if (name == CL_PLATFORM_NAME && is_set("SPY_NVIDIA")) answer = text("NVIDIA CUDA");
  if (name == CL_PLATFORM_VERSION && is_set("SPY_ANONYMOUS")) answer = text("OpenCL 1.2 anonymous");
  return answer ? give(*answer, size, into, needed)
                : REAL(clGetPlatformInfo)(platform, name, size, into, needed);
}
