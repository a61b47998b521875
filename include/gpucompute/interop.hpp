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

/// A class of OpenCL-CLHPP that wraps the handle type `Raw`, as cl::Buffer wraps cl_mem. The
/// application includes `<CL/opencl.hpp>` itself, before or after this header, with any settings.
template <class T, class Raw>
concept Wraps = std::same_as<typename T::cl_type, Raw>;

/// Adopts a cl::Context and one of its cl::Device objects.
template <Wraps<cl_context> ClContext, Wraps<cl_device_id> ClDevice>
Context adopt(const ClContext& context, const ClDevice& device, const CacheOptions& cache = {}) {
  return adopt(context(), device(), cache);
}
/// Adopts a cl::CommandQueue.
template <Wraps<cl_command_queue> ClQueue>
Queue adopt(const Context& context, const ClQueue& queue) {
  return adopt(context, queue());
}
/// Adopts a cl::Buffer.
template <Wraps<cl_mem> ClBuffer>
Tensor adopt(const Context& context, const ClBuffer& buffer, const Dims& shape, DType dtype,
             std::size_t byte_offset = 0) {
  return adopt(context, buffer(), shape, dtype, byte_offset);
}
/// Adopts a cl::Event.
template <Wraps<cl_event> ClEvent>
Event adopt(const Context& context, const ClEvent& event) {
  return adopt(context, event());
}

/// `native<cl::Context>(context)`, which holds a reference of its own.
template <Wraps<cl_context> ClContext>
ClContext native(const Context& context) {
  return ClContext(native(context), true);
}
/// `native<cl::CommandQueue>(queue)`, which holds a reference of its own.
template <Wraps<cl_command_queue> ClQueue>
ClQueue native(const Queue& queue) {
  return ClQueue(native(queue), true);
}
/// `native<cl::Event>(event)`, which holds a reference of its own.
template <Wraps<cl_event> ClEvent>
ClEvent native(const Event& event) {
  return ClEvent(native(event), true);
}
/// `native<cl::Buffer>(queue, tensor)`, which holds a reference of its own.
template <Wraps<cl_mem> ClBuffer>
ClBuffer native(Queue& queue, const Tensor& tensor) {
  return ClBuffer(native(queue, tensor), true);
}

}  // namespace gpucompute
