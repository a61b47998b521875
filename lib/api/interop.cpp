#include <gpucompute/interop.hpp>

#include "api/context_state.hpp"

namespace gpucompute {
using namespace detail;
namespace {

/// Retains an object of the application's. `Owner` is the query for its context.
template <class Object, cl_uint Owner>
Object adopted(const Context& context, typename Object::cl_type handle, std::string_view what) {
  const auto& ours = device_of(context).context();
  auto object = retained<Object>(handle);
  cl_context owner = nullptr;
  if (handle == nullptr || object.getInfo(Owner, &owner) != CL_SUCCESS)
    fail("adopt: the {} is null or not valid", what);
  if (owner != ours.get())
    fail("adopt: the {} belongs to another cl_context; adopt that context first", what);
  return object;
}

}  // namespace

Context adopt(cl_context context, cl_device_id device, const CacheOptions& cache) {
  refuse_forked_child();
  auto retained_context = retained<cl::Context>(context);
  std::vector<cl::Device> devices;
  if (context == nullptr || retained_context.getInfo(CL_CONTEXT_DEVICES, &devices) != CL_SUCCESS)
    fail("adopt: the cl_context is null or not valid");
  const auto member = std::ranges::find(devices, device, &cl::Device::get);
  if (member == devices.end())
    fail("adopt: the cl_device_id is not one of the cl_context's devices");
  const auto listed = std::ranges::find(all_devices(), *member, &FoundDevice::handle);
  const auto found =
      listed != all_devices().end() ? *listed : FoundDevice{*member, describe_device(*member)};
  return Internals::context(std::make_shared<ContextState>(
      std::make_shared<Device>(std::move(retained_context), found, cache)));
}

Queue adopt(const Context& context, cl_command_queue queue) {
  auto handle = adopted<cl::CommandQueue, CL_QUEUE_CONTEXT>(context, queue, "cl_command_queue");
  if (query<CL_QUEUE_DEVICE>(handle) != device_of(context).handle())
    fail("adopt: the cl_command_queue is for another device than the Context");
  if ((query<CL_QUEUE_PROPERTIES>(handle) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0)
    fail("adopt: the cl_command_queue is out-of-order, and must be in-order");
  return Internals::queue(std::make_unique<Stream>(state_of(context).device, std::move(handle)),
                          context);
}

Tensor adopt(const Context& context, cl_mem memory, const Dims& shape, DType dtype,
             std::size_t byte_offset) {
  const auto buffer = adopted<cl::Memory, CL_MEM_CONTEXT>(context, memory, "cl_mem");
  if (query<CL_MEM_TYPE>(buffer) != CL_MEM_OBJECT_BUFFER)
    fail("adopt: the cl_mem is an image, and must be a buffer");
  check_shape(shape, dtype, "adopt");
  if (byte_offset % size_of(dtype) != 0)
    fail("adopt: the offset {} is not a multiple of {}, the size of {}", byte_offset,
         size_of(dtype), dtype);
  const auto available = query<CL_MEM_SIZE>(buffer);
  const auto needed = static_cast<std::size_t>(product(shape)) * size_of(dtype);
  if (byte_offset > available || needed > available - byte_offset) {
    fail("adopt: {} {} takes {} bytes from offset {}, and the cl_mem has {}", dtype, shape, needed,
         byte_offset, available);
  }
  // A sub-buffer becomes a view of its parent, so that the two are ordered and seen to overlap.
  if (const auto parent = query<CL_MEM_ASSOCIATED_MEMOBJECT>(buffer); parent() != nullptr)
    return adopt(context, parent.get(), shape, dtype, byte_offset + query<CL_MEM_OFFSET>(buffer));
  auto layout = contiguous_layout(shape, dtype);
  layout.offset = static_cast<std::int64_t>(byte_offset / size_of(dtype));
  auto tensor = Internals::tensor(device_of(context).shared_buffers().adopt(memory), layout);
  check_alignment(tensor, "adopt");
  return tensor;
}

Event adopt(const Context& context, cl_event event) {
  return make_event(adopted<cl::Event, CL_EVENT_CONTEXT>(context, event, "cl_event"));
}

cl_context native(const Context& context) { return device_of(context).context().get(); }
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
