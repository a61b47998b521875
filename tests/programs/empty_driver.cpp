// An OpenCL driver with one platform and no device.
#include <CL/cl_icd.h>

#include <cstring>
#include <string_view>

namespace {

cl_int platform_info(cl_platform_id, cl_platform_info name, size_t size, void* value,
                     size_t* needed) {
  const char* text = name == CL_PLATFORM_EXTENSIONS ? "cl_khr_icd" : "Empty";
  if (needed != nullptr) *needed = std::strlen(text) + 1;
  if (value != nullptr) std::strncpy(static_cast<char*>(value), text, size);
  return CL_SUCCESS;
}

cl_int platform_ids(cl_uint, cl_platform_id* platforms, cl_uint* count) {
  static cl_icd_dispatch table{};
  static cl_icd_dispatch* platform = &table;
  table.clGetPlatformInfo = platform_info;
  table.clGetDeviceIDs = [](cl_platform_id, cl_device_type, cl_uint, cl_device_id*, cl_uint*) {
    return CL_DEVICE_NOT_FOUND;
  };
  if (count != nullptr) *count = 1;
  if (platforms != nullptr) *platforms = reinterpret_cast<cl_platform_id>(&platform);
  return CL_SUCCESS;
}

}  // namespace

void* clGetExtensionFunctionAddress(const char* name) {
  if (std::string_view(name) == "clGetPlatformInfo") return reinterpret_cast<void*>(platform_info);
  return std::string_view(name) == "clIcdGetPlatformIDsKHR" ? reinterpret_cast<void*>(platform_ids)
                                                            : nullptr;
}
