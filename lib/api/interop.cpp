#include <gpucompute/interop.hpp>

#include "api/context_state.hpp"

namespace gpucompute {
using namespace detail;
namespace {

void check_owner(const Context& context, cl_context owner, std::string_view what) {
  if (owner == nullptr) fail("adopt: the {} is null or not valid", what);
  if (owner != native(context))
    fail("adopt: the {} belongs to another cl_context; adopt that context first", what);
}

}  // namespace

Context adopt(cl_context context, cl_device_id device, const CacheOptions& cache) {
  refuse_forked_child();
  std::vector<cl_device_id> devices(
      query<cl_uint>(clGetContextInfo, context, cl_context_info{CL_CONTEXT_NUM_DEVICES}));
  if (devices.empty()) fail("adopt: the cl_context is null or not valid");
  check(clGetContextInfo(context, CL_CONTEXT_DEVICES, std::span(devices).size_bytes(),
                         devices.data(), nullptr),
        "adopt");
  if (std::ranges::find(devices, device) == devices.end())
    fail("adopt: the cl_device_id is not one of the cl_context's devices");
  const auto listed = std::ranges::find(all_devices(), device, &FoundDevice::id);
  const auto found =
      listed != all_devices().end() ? *listed : FoundDevice{device, describe_device(device)};
  return Internals::context(std::make_shared<ContextState>(
      std::make_shared<Device>(ContextHandle::retained(context), found, cache)));
}

Queue adopt(const Context& context, cl_command_queue queue) {
  const auto info = [&]<class T>(T, cl_command_queue_info name) {
    return query<T>(clGetCommandQueueInfo, queue, name);
  };
  check_owner(context, info(cl_context{}, CL_QUEUE_CONTEXT), "cl_command_queue");
  if (info(cl_device_id{}, CL_QUEUE_DEVICE) != device_of(context).id())
    fail("adopt: the cl_command_queue is for another device than the Context");
  if ((info(cl_command_queue_properties{}, CL_QUEUE_PROPERTIES) &
       CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
    fail("adopt: the cl_command_queue is out-of-order, and must be in-order");
  }
  return Internals::queue(
      std::make_unique<Stream>(state_of(context).device, QueueHandle::retained(queue)), context);
}

Tensor adopt(const Context& context, cl_mem memory, const Dims& shape, DType dtype,
             std::size_t byte_offset) {
  const auto info = [&]<class T>(T, cl_mem_info name) {
    return query<T>(clGetMemObjectInfo, memory, name);
  };
  check_owner(context, info(cl_context{}, CL_MEM_CONTEXT), "cl_mem");
  if (info(cl_mem_object_type{}, CL_MEM_TYPE) != CL_MEM_OBJECT_BUFFER)
    fail("adopt: the cl_mem is an image, and must be a buffer");
  check_shape(shape, dtype, "adopt");
  if (byte_offset % size_of(dtype) != 0)
    fail("adopt: the offset {} is not a multiple of {}, the size of {}", byte_offset,
         size_of(dtype), dtype);
  const auto available = info(std::size_t{}, CL_MEM_SIZE);
  const auto needed = static_cast<std::size_t>(product(shape)) * size_of(dtype);
  if (byte_offset > available || needed > available - byte_offset) {
    fail("adopt: {} {} takes {} bytes from offset {}, and the cl_mem has {}", dtype, shape, needed,
         byte_offset, available);
  }
  // A sub-buffer becomes a view of its parent, so that the two are ordered and seen to overlap.
  if (cl_mem parent = info(cl_mem{}, CL_MEM_ASSOCIATED_MEMOBJECT))
    return adopt(context, parent, shape, dtype, byte_offset + info(std::size_t{}, CL_MEM_OFFSET));
  auto layout = contiguous_layout(shape, dtype);
  layout.offset = static_cast<std::int64_t>(byte_offset / size_of(dtype));
  auto tensor = Internals::tensor(device_of(context).shared_buffers().adopt(memory), layout);
  check_alignment(tensor, "adopt");
  return tensor;
}

Event adopt(const Context& context, cl_event event) {
  check_owner(context, query<cl_context>(clGetEventInfo, event, cl_event_info{CL_EVENT_CONTEXT}),
              "cl_event");
  return make_event(EventHandle::retained(event));
}

cl_context native(const Context& context) { return device_of(context).context(); }
cl_command_queue native(const Queue& queue) { return Internals::stream(queue).queue(); }

cl_event native(const Event& event) {
  const auto& state = Internals::event(event);
  return state ? state->handle.get() : nullptr;
}

cl_mem native(Queue& queue, const Tensor& tensor) {
  auto& stream = Internals::stream(queue);
  stream.check_input(tensor, "native");
  stream.mark({.writes = std::array{history_of(tensor)}}, Completion::open_ended);
  stream.device().shared_buffers().expose(
      std::static_pointer_cast<DeviceMemory>(Internals::allocation(tensor)));
  return memory_of(tensor);
}

}  // namespace gpucompute
