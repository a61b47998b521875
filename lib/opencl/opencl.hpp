// OpenCL-CLHPP as the library uses it, and the library's exceptions for its error codes.
#pragma once

#include <CL/opencl.h>

#include <string>
#include <string_view>

#include "opencl/lifecycle.hpp"

namespace gpucompute::detail {

/// A driver must not be called while the process exits, or in a forked child.
template <class Raw>
cl_int release_while_running(cl_int (*release)(Raw), Raw object) {
  return is_in_phase(Phase::running) ? release(object) : CL_SUCCESS;
}

}  // namespace gpucompute::detail

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 110  // An older device is listed, as unusable.
#define clReleaseCommandQueue(x) gpucompute::detail::release_while_running(clReleaseCommandQueue, x)
#define clReleaseContext(x) gpucompute::detail::release_while_running(clReleaseContext, x)
#define clReleaseDevice(x) gpucompute::detail::release_while_running(clReleaseDevice, x)
#define clReleaseEvent(x) gpucompute::detail::release_while_running(clReleaseEvent, x)
#define clReleaseKernel(x) gpucompute::detail::release_while_running(clReleaseKernel, x)
#define clReleaseMemObject(x) gpucompute::detail::release_while_running(clReleaseMemObject, x)
#define clReleaseProgram(x) gpucompute::detail::release_while_running(clReleaseProgram, x)
// An application may use the same header with other settings, and link us statically. Under another
// name, our copy of its inline functions is never taken for theirs.
#define cl gpucompute_cl
#include <CL/opencl.hpp>
#undef cl
#undef clReleaseCommandQueue
#undef clReleaseContext
#undef clReleaseDevice
#undef clReleaseEvent
#undef clReleaseKernel
#undef clReleaseMemObject
#undef clReleaseProgram

namespace cl = gpucompute_cl;

namespace gpucompute::detail {

[[noreturn]] void throw_status(cl_int status, std::string_view action);
[[noreturn]] void throw_failed_query(cl_int status, cl_uint name);

/// Throws OutOfMemory or DeviceError.
inline void check(cl_int status, std::string_view action) {
  if (status != CL_SUCCESS) throw_status(status, action);
}

/// Calls a CLHPP constructor whose last parameter is for its status. Throws as `check` does.
template <class Object, class... Args>
Object create(std::string_view action, const Args&... args) {
  cl_int status = CL_SUCCESS;
  Object object(args..., &status);
  check(status, action);
  return object;
}

/// Another reference to an object that came as a raw handle.
template <class Object>
Object retained(typename Object::cl_type handle) {
  return Object(handle, true);
}

/// Drivers pad their texts with blanks and NULs.
std::string without_padding(std::string text);

/// `get` is a call of CLHPP's that takes a pointer for its status.
template <cl_uint Name, class Get>
auto answer_to(const Get& get) {
  cl_int status = CL_SUCCESS;
  auto answer = get(&status);
  if (status != CL_SUCCESS) throw_failed_query(status, Name);
  if constexpr (std::same_as<decltype(answer), std::string>) {
    return without_padding(std::move(answer));
  } else {
    return answer;
  }
}

/// These throw as `check` does where the driver has no answer.
template <cl_uint Name, class Object>
auto query(const Object& object) {
  return answer_to<Name>([&](cl_int* status) { return object.template getInfo<Name>(status); });
}
template <cl_uint Name>
auto query(const cl::Kernel& kernel, const cl::Device& device) {
  return answer_to<Name>(
      [&](cl_int* status) { return kernel.getWorkGroupInfo<Name>(device, status); });
}
template <cl_uint Name>
auto query(const cl::Program& program, const cl::Device& device) {
  return answer_to<Name>(
      [&](cl_int* status) { return program.getBuildInfo<Name>(device, status); });
}

inline cl::Platform platform_of(const cl::Device& device) {
  return cl::Platform(query<CL_DEVICE_PLATFORM>(device));
}

/// A failed command counts as done, and so does no command.
bool is_done(const cl::Event& event);
/// For destructors and exit. A command that the driver cannot tell of will not go on either.
cl_int status_or_failure(const cl::Event& event) noexcept;
inline bool has_ended(const cl::Event& event) noexcept {
  return status_or_failure(event) <= CL_COMPLETE;
}
void wait(const cl::Event& event);

}  // namespace gpucompute::detail
