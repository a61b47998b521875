#include "runtime/stream.hpp"

#include <bit>

namespace gpucompute::detail {

Stream::Stream(const std::shared_ptr<Device>& device, bool profiling)
    : Stream(device, create<cl::CommandQueue>(
                         "Queue", device->context(), device->handle(),
                         cl_command_queue_properties{
                             profiling || is_tracing() ? CL_QUEUE_PROFILING_ENABLE : 0U})) {}

Stream::Stream(std::shared_ptr<Device> device, cl::CommandQueue queue)
    : device_(std::move(device)), queue_(std::move(queue)), id_(device_->scheduler().add(queue_)) {
  if (is_tracing()) trace_.emplace(device_->info().name);
}

Stream::~Stream() {
  if (is_in_phase(Phase::forked)) return;
  try {
    finish();
  } catch (const std::exception& error) {
    warn_once("queue", fmt::format("a Queue ended with failed work: {}", error.what()));
  }
  device_->scheduler().remove(id_);
}

Tensor Stream::empty(const Dims& shape, DType dtype, std::string_view operation) {
  check_shape(shape, dtype, operation);
  auto block =
      device_->pool().acquire(static_cast<std::uint64_t>(product(shape) * item_bytes(dtype)), id_);
  return Internals::tensor(
      std::make_shared<DeviceMemory>(device_, std::move(block), DeviceMemory::Owner::pool),
      contiguous_layout(shape, dtype));
}

void Stream::check_input(const Tensor& tensor, std::string_view operation) const {
  if (!tensor) fail("{}: a Tensor refers to nothing; get one from a Queue first", operation);
  if (&device_memory_of(tensor).device() != device_.get()) {
    fail("{}: a tensor belongs to another Context than the queue; move it through the host",
         operation);
  }
}

void Stream::check_output(const Tensor& tensor, std::string_view operation) const {
  check_input(tensor, operation);
  if (overlaps_itself(layout_of(tensor))) {
    fail("{}: the output, of shape {} and strides {}, is a broadcast view, so it overlaps itself",
         operation, tensor.shape(), tensor.strides());
  }
}

void Stream::check_output(const Tensor& tensor, const Dims& shape, DType dtype,
                          std::string_view operation) const {
  check_output(tensor, operation);
  if (layout_of(tensor).shape != shape || tensor.dtype() != dtype) {
    fail("{}: out is {} {}, but the result is {} {}", operation, tensor.dtype(), tensor.shape(),
         dtype, shape);
  }
}

void Stream::launch(CompiledKernel& kernel, const Range& range,
                    std::span<const RawArgument> arguments, const Access& access,
                    std::string_view name) {
  const bool compiles =
      compiles_at_launch_ && kernel.is_new_specialisation(range, device_->driver());
  const auto done =
      submit({"kernel", name.empty() ? kernel.name() : name}, access,
             compiles ? Completion::tracked : Completion::untracked, [&](const Ordering& ordering) {
               return kernel.enqueue(queue(), range, arguments, ordering);
             });
  if (!compiles) return;
  keep_until(done, finish_before_thread_ends(done.get()));
  if (kernel.program().improves_with_launches)
    newly_specialised_.insert(kernel.program().shared_from_this());
}

void Stream::zero(const Tensor& contiguous) {
  const auto bytes = byte_size(contiguous);
  if (bytes == 0) return;
  // A wide pattern fills faster.
  constexpr std::array<std::byte, 16> zeros{};
  const auto width = std::size_t{1}
                     << std::countr_zero(bytes | byte_offset(contiguous) | zeros.size());
  submit({"copy", "fill"}, {.writes = std::array{history_of(contiguous)}}, Completion::untracked,
         [&](const Ordering& ordering) {
           return clEnqueueFillBuffer(queue(), memory_of(contiguous), zeros.data(), width,
                                      byte_offset(contiguous), bytes, ordering.wait_count,
                                      ordering.waits, ordering.done);
         });
}

cl::Event Stream::mark(const Access& access, Completion completion) {
  return submit({"", "mark"}, access, completion, [&](const Ordering& ordering) {
    return clEnqueueMarkerWithWaitList(queue(), ordering.wait_count, ordering.waits, ordering.done);
  });
}

void Stream::wait_for(const cl::Event& event) {
  if (query<CL_EVENT_CONTEXT>(event) == device_->context()) {
    check(clEnqueueBarrierWithWaitList(queue(), 1, &event(), nullptr), "wait_for");
  } else {
    wait(event);  // A device cannot wait for an event of another context.
  }
}

void Stream::finish() {
  check(clFinish(queue()), "finish");
  kept_.clear();
  for (const auto& program : std::exchange(newly_specialised_, {}))
    device_->programs().store_specialised(*program);
  if (trace_) trace_->write_finished();
}

void Stream::keep_until(cl::Event done, std::shared_ptr<void> memory) {
  while (!kept_.empty() && is_done(kept_.front().first)) kept_.pop_front();
  if (memory) kept_.emplace_back(std::move(done), std::move(memory));
}

}  // namespace gpucompute::detail
