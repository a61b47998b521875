// The OpenCL C API with owning handles and exceptions.
#pragma once

#include <CL/cl.h>

#include <string>
#include <string_view>
#include <utility>

#include "opencl/lifecycle.hpp"

namespace gpucompute::detail {

[[noreturn]] void throw_status(cl_int status, std::string_view action);

/// Throws OutOfMemory or DeviceError.
inline void check(cl_int status, std::string_view action) {
  if (status != CL_SUCCESS) throw_status(status, action);
}

template <class Raw, cl_int (*Retain)(Raw), cl_int (*Release)(Raw)>
class Handle {
 public:
  Handle() = default;
  /// Takes over the caller's reference.
  explicit Handle(Raw raw) : raw_(raw) {}
  static Handle retained(Raw raw) {
    if (raw != nullptr) Retain(raw);
    return Handle(raw);
  }
  /// Calls one of the clCreate functions, which return their status through a last parameter.
  template <class Create, class... Args>
  static Handle create(std::string_view action, Create function, Args... args) {
    cl_int status = CL_SUCCESS;
    Handle handle(function(args..., &status));
    check(status, action);
    return handle;
  }

  Handle(const Handle& other) : Handle(retained(other.raw_)) {}
  Handle(Handle&& other) noexcept : raw_(other.release()) {}
  Handle& operator=(Handle other) noexcept {
    std::swap(raw_, other.raw_);
    return *this;
  }
  ~Handle() {
    if (raw_ != nullptr && is_in_phase(Phase::running)) Release(raw_);
  }

  Raw get() const { return raw_; }
  Raw release() { return std::exchange(raw_, nullptr); }
  /// Where a call should put a new reference. The handle must be empty.
  Raw* receiver() { return &raw_; }
  explicit operator bool() const { return raw_ != nullptr; }

 private:
  Raw raw_ = nullptr;
};

using ContextHandle = Handle<cl_context, clRetainContext, clReleaseContext>;
using QueueHandle = Handle<cl_command_queue, clRetainCommandQueue, clReleaseCommandQueue>;
using MemoryHandle = Handle<cl_mem, clRetainMemObject, clReleaseMemObject>;
using ProgramHandle = Handle<cl_program, clRetainProgram, clReleaseProgram>;
using KernelHandle = Handle<cl_kernel, clRetainKernel, clReleaseKernel>;
using EventHandle = Handle<cl_event, clRetainEvent, clReleaseEvent>;

/// Calls one of the clGet...Info functions. Gives `T{}` where the driver has no answer.
template <class T, class Get, class... Args>
T query(Get get, Args... args) {
  T value{};
  if constexpr (std::same_as<T, std::string>) {
    std::size_t size = 0;
    if (get(args..., 0, nullptr, &size) != CL_SUCCESS) return value;
    value.resize(size);
    get(args..., size, value.data(), nullptr);
    value.erase(value.find_last_not_of(std::string_view(" \0", 2)) + 1);
  } else {
    get(args..., sizeof(T), &value, nullptr);
  }
  return value;
}

template <class T>
T device_property(cl_device_id device, cl_device_info name) {
  return query<T>(clGetDeviceInfo, device, name);
}

/// A failed command counts as done.
bool is_done(const EventHandle& event);
void wait(const EventHandle& event);

}  // namespace gpucompute::detail
