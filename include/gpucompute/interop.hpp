// Living beside raw OpenCL code. The one public header that includes OpenCL.
#pragma once

#include <CL/cl.h>

#include <gpucompute/gpucompute.hpp>

namespace gpucompute {
#pragma GCC visibility push(default)

// Adopted handles are retained, so the caller may release its own.
Context adopt(cl_context context, cl_device_id device, const CacheOptions& cache = {});
/// The queue must be in-order.
Queue adopt(const Context& context, cl_command_queue queue);
Tensor adopt(const Context& context, cl_mem memory, const Dims& shape, DType dtype,
             std::size_t byte_offset = 0);
Event adopt(const Context& context, cl_event event);

// The driver's own handles, valid while the object lives.
cl_context native(const Context& context);
cl_command_queue native(const Queue& queue);
cl_event native(const Event& event);
/// Counts as a write on `queue`: raw commands enqueued there next are ordered with the library's.
/// The tensor starts at its offset() in this buffer.
cl_mem native(Queue& queue, const Tensor& tensor);

#pragma GCC visibility pop
}  // namespace gpucompute
