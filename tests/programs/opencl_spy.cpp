// Loaded with LD_PRELOAD, to watch and to disturb a program's OpenCL calls.
//   SPY_LOG       a file that gets a line for each real program that is made from source
//   SPY_DRIVER    the driver version to report
//   SPY_NO_F64    hides cl_khr_fp64
//   SPY_HANG      hangs when a source is about to be compiled
//   SPY_CRASH_AT  crashes on a buffer of this many bytes
//   SPY_CORRUPT   changes a sign in VkFFT's kernels, unless they read sines from a table
#include <CL/cl.h>
#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <string>

#define REAL(name) reinterpret_cast<decltype(&name)>(::dlsym(RTLD_NEXT, #name))

namespace {

/// CLBlast's calls on the library's stand-ins pass through here too, and compile nothing.
bool is_real(cl_context context) {
  cl_uint devices = 0;
  return clGetContextInfo(context, CL_CONTEXT_NUM_DEVICES, sizeof devices, &devices, nullptr) ==
         CL_SUCCESS;
}

}  // namespace

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** strings,
                                     const size_t* lengths, cl_int* status) {
  if (!is_real(context))
    return REAL(clCreateProgramWithSource)(context, count, strings, lengths, status);
  std::string text(strings[0], lengths[0]);
  if (const char* log = std::getenv("SPY_LOG")) {
    std::ofstream(log, std::ios::app)
        << (text.find("double") != std::string::npos ? "double\n" : "source\n");
  }
  if (std::getenv("SPY_HANG") != nullptr) ::pause();
  if (std::getenv("SPY_CORRUPT") != nullptr && text.find("VkFFT_main") != std::string::npos &&
      text.find("twiddleLUT") == std::string::npos) {
    text[text.find(".x - ") + 3] = '+';
  }
  const char* changed = text.c_str();
  return REAL(clCreateProgramWithSource)(context, 1, &changed, lengths, status);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t size, void* value,
                       size_t* needed) {
  const cl_int status = REAL(clGetDeviceInfo)(device, name, size, value, needed);
  if (status != CL_SUCCESS || value == nullptr) return status;
  auto* text = static_cast<char*>(value);
  if (name == CL_DRIVER_VERSION && std::getenv("SPY_DRIVER") != nullptr)
    std::strncpy(text, std::getenv("SPY_DRIVER"), size - 1);
  if (name == CL_DEVICE_EXTENSIONS && std::getenv("SPY_NO_F64") != nullptr)
    *std::strstr(text, "cl_khr_fp64") = '_';
  return status;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host,
                      cl_int* status) {
  if (const char* fatal = std::getenv("SPY_CRASH_AT");
      fatal != nullptr && std::stoul(fatal) == size)
    std::abort();
  return REAL(clCreateBuffer)(context, flags, size, host, status);
}
