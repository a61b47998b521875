// What VkFFT calls in place of OpenCL, so that its programs come from the cache, its launches go
// to an Encoder, and all that it creates has an owner even when it gives up halfway.
#pragma once

#include "fft/vkfft/compiled_step.hpp"

namespace gpucompute::detail::vkfft {

/// The programs, kernels and tables of one step, by the handle that VkFFT has for each.
using Objects = std::map<const void*, std::shared_ptr<void>>;

/// What this thread's call into VkFFT works with, while this lives.
class Call {
 public:
  Call(Objects& of_step, Encoder* to_encoder, std::string_view with_label = {});
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  Objects& objects;
  Encoder* encoder;  // Null while a step is deleted.
  std::string_view label;
  /// Of a run. VkFFT's handle on each is its `handle_of`.
  std::span<Binding> buffers = {};
  /// Of planning.
  cl_command_queue queue = nullptr;
  StepInfo* info = nullptr;
  std::string_view flags = {};
  std::exception_ptr failure = {};  // VkFFT is C, so an exception waits here until it returns.

 private:
  Call* outer_;
};

inline cl_mem handle_of(Binding& buffer) { return reinterpret_cast<cl_mem>(&buffer); }

cl_int device_info(cl_device_id device, cl_device_info name, std::size_t size, void* value,
                   std::size_t* size_needed);
cl_command_queue borrow_queue(cl_int* status);
cl_program create_program(cl_context, cl_uint, const char** text, const std::size_t* size,
                          cl_int* status);
cl_kernel create_kernel(cl_program program, const char* name, cl_int* status);
cl_mem create_table(cl_context context, cl_mem_flags flags, std::size_t size, void* contents,
                    cl_int* status);
cl_int release(const void* handle);
cl_int set_argument(cl_kernel kernel, cl_uint index, std::size_t size, const void* value);
cl_int launch(cl_kernel kernel, const std::size_t* global, const std::size_t* local);
/// Passes on the status of a call that went to the driver, and notes a failure.
cl_int checked(cl_int status);

}  // namespace gpucompute::detail::vkfft
