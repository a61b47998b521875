/// @file
/// Living beside raw OpenCL code. The one public header that includes OpenCL.
///
/// Adopted handles are retained, so the caller may release its own. The raw handles that `native`
/// gives are not, and are valid while the object lives. Each overload for OpenCL-CLHPP throws as
/// its raw twin does.
#pragma once

#include <CL/cl.h>

#include <gpucompute/gpucompute.hpp>

namespace gpucompute {
#pragma GCC visibility push(default)

/// A Context on the application's context and one of its devices. Throws InvalidArgument if the
/// context is null or lacks the device, and Unsupported if the device is unusable.
Context adopt(cl_context context, cl_device_id device, const CacheOptions& cache = {});
/// A Queue that enqueues on the application's. Throws InvalidArgument if that is null or
/// out-of-order, or has another context or device.
Queue adopt(const Context& context, cl_command_queue queue);
/// A contiguous view of the application's buffer, with no copy. Throws InvalidArgument if the
/// buffer is null, an image, of another context or too small, if the shape has a negative length,
/// or if the offset or the host pointer is not aligned for the dtype.
Tensor adopt(const Context& context, cl_mem memory, const Dims& shape, DType dtype,
             std::size_t byte_offset = 0);
/// The application's event, for Queue::wait_for. Throws InvalidArgument if it is null or of another
/// context.
Event adopt(const Context& context, cl_event event);

/// The driver's context.
cl_context native(const Context& context);
/// The driver's queue. Throws InvalidArgument if the Queue was moved from.
cl_command_queue native(const Queue& queue);
/// The driver's event, or null for a default Event and for that of an empty copy.
cl_event native(const Event& event);
/// The driver's buffer, in which the tensor starts at its offset(). Counts as a write on `queue`:
/// raw commands enqueued there next are ordered with the library's. Throws InvalidArgument if the
/// tensor refers to nothing or belongs to another Context.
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
