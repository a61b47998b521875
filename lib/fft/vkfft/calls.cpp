#include "fft/vkfft/calls.hpp"

#include <cstring>

#include "core/inline_vector.hpp"
#include "core/text.hpp"

namespace gpucompute::detail::vkfft {
namespace {

thread_local Call* current = nullptr;

template <class Action>
cl_int guarded(const Action& action) {
  try {
    action();
    return CL_SUCCESS;
  } catch (...) {
    if (!current->failure) current->failure = std::current_exception();
    return CL_INVALID_OPERATION;
  }
}

/// `make` gives a shared pointer, whose address becomes the handle.
template <class Raw, class Make>
Raw hand_out(cl_int* status, const Make& make) {
  void* handle = nullptr;
  *status = guarded([&] {
    std::shared_ptr<void> object = make();
    handle = object.get();
    current->objects.emplace(handle, std::move(object));
  });
  return static_cast<Raw>(handle);
}

struct BoundKernel {
  std::shared_ptr<CompiledKernel> kernel;
  std::array<std::array<std::byte, 64>, 10> values = {};
  std::array<RawArgument, 10> arguments = {};
  std::size_t count = 0;
};
using ProgramPointer = std::shared_ptr<CompiledProgram>;

}  // namespace

Call::Call(Objects& of_step, Encoder* to_encoder, std::string_view with_label)
    : objects(of_step),
      encoder(to_encoder),
      label(with_label),
      outer_(std::exchange(current, this)) {}

Call::~Call() { current = outer_; }

// The helper plans of Rader's algorithm take none of our settings, so they too must see the limits.
cl_int device_info(cl_device_id device, cl_device_info name, std::size_t size, void* value,
                   std::size_t* size_needed) {
  const cl_int status = clGetDeviceInfo(device, name, size, value, size_needed);
  if (status != CL_SUCCESS || !current->encoder->device().is_cpu()) return status;
  const auto limit = [&]<class T>(T most) {
    *static_cast<T*>(value) = std::min(*static_cast<T*>(value), most);
  };
  if (name == CL_DEVICE_LOCAL_MEM_SIZE) limit(cl_ulong{cpu_local_memory});
  if (name == CL_DEVICE_MAX_WORK_GROUP_SIZE) limit(std::size_t{cpu_group_size});
  return status;
}

cl_command_queue borrow_queue(cl_int* status) {
  *status = CL_SUCCESS;
  return current->queue;
}

cl_program create_program(cl_context, cl_uint, const char** text, const std::size_t* size,
                          cl_int* status) {
  return hand_out<cl_program>(status, [&] {
    const auto source = plain_source(fmt::format("VkFFT {}", current->label), {*text, *size},
                                     std::string(current->flags));
    auto& code_digest = current->info->code_digest;
    code_digest = digest(code_digest + key_of(source.manifest).hex);
    return std::make_shared<ProgramPointer>(current->encoder->device().programs().get(source));
  });
}

cl_kernel create_kernel(cl_program program, const char* name, cl_int* status) {
  return hand_out<cl_kernel>(status, [&] {
    return std::make_shared<BoundKernel>(
        BoundKernel{(*reinterpret_cast<ProgramPointer*>(program))->kernel(name)});
  });
}

cl_mem create_table(cl_context context, cl_mem_flags flags, std::size_t size, void* contents,
                    cl_int* status) {
  return hand_out<cl_mem>(status, [&] {
    if (contents == nullptr) flags = buffer_flags(current->encoder->device().info());
    const auto table = std::make_shared<cl::Buffer>(create<cl::Buffer>(
        fmt::format("fft: allocating {} for {}", format_bytes(size), current->label),
        retained<cl::Context>(context), flags, size, contents));
    current->info->table_bytes += size;
    return std::shared_ptr<void>(table, table->get());
  });
}

cl_int release(const void* handle) {
  current->objects.erase(handle);
  return CL_SUCCESS;
}

cl_int set_argument(cl_kernel kernel, cl_uint index, std::size_t size, const void* value) {
  auto& bound = *reinterpret_cast<BoundKernel*>(kernel);
  if (index >= bound.values.size() || size > bound.values[index].size()) return CL_INVALID_ARG_SIZE;
  std::memcpy(bound.values[index].data(), value, size);
  bound.arguments[index] = {bound.values[index].data(), size};
  bound.count = index + 1;
  return CL_SUCCESS;
}

cl_int launch(cl_kernel kernel, const std::size_t* global, const std::size_t* local) {
  const auto& bound = *reinterpret_cast<BoundKernel*>(kernel);
  return guarded([&] {
    InlineVector<Binding, max_bindings> bindings;
    for (const auto& argument : std::span(bound.arguments).first(bound.count)) {
      // The input and the output come first. The other pointers are to the step's own tables.
      const auto buffer = std::ranges::find_if(current->buffers, [&](Binding& candidate) {
        return bindings.size() < 2 &&
               bytes_of(handle_of(candidate)) ==
                   std::string_view(static_cast<const char*>(argument.data), argument.size);
      });
      bindings.push_back(buffer != current->buffers.end()
                             ? *buffer
                             : Binding{Binding::Role::value, nullptr, argument});
      if (buffer == current->buffers.end() || buffer->tensor == nullptr) continue;
      const auto bytes = footprint(layout_of(*buffer->tensor));
      bindings[bindings.size() - 1].traffic =
          bindings.size() == 1 ? Traffic{bytes, 0} : Traffic{0, bytes};
    }
    current->encoder->launch(bound.kernel,
                             {{global[0], global[1], global[2]}, {local[0], local[1], local[2]}},
                             bindings, current->label);
  });
}

cl_int checked(cl_int status) {
  return guarded([&] { check(status, "fft: filling the tables"); });
}

}  // namespace gpucompute::detail::vkfft
