#include "runtime/stream.hpp"

#include <bit>

#include "core/inline_vector.hpp"

namespace gpucompute::detail {

Stream::Stream(const std::shared_ptr<Device>& device, bool profiling)
    : Stream(device, create<cl::CommandQueue>(
                         "Queue", device->context(), device->handle(),
                         cl_command_queue_properties{
                             profiling || is_tracing() ? CL_QUEUE_PROFILING_ENABLE : 0U})) {}

Stream::Stream(std::shared_ptr<Device> device, cl::CommandQueue queue)
    : Encoder(*device),
      device_(std::move(device)),
      queue_(std::move(queue)),
      id_(device_->scheduler().add(queue_)) {
  if (is_tracing()) trace_.emplace(device_->info().name);
}

Stream::~Stream() {
  if (is_in_phase(Phase::forked)) return;
  try {
    finish_and_report();
  } catch (const std::exception& error) {
    warn_once("queue", fmt::format("a Queue ended with failed work: {}", error.what()));
  }
  device_->scheduler().remove(id_);
}

Tensor Stream::allocate(const Layout& contiguous) {
  const auto bytes = product(contiguous.shape) * item_bytes(contiguous.dtype);
  auto block = device_->pool().acquire(static_cast<std::uint64_t>(bytes), id_);
  return Internals::tensor(
      std::make_shared<DeviceMemory>(device_, std::move(block), DeviceMemory::Owner::pool),
      contiguous);
}

void Stream::launch(const std::shared_ptr<CompiledKernel>& kernel, const Range& range,
                    std::span<const Binding> bindings, std::string_view name) {
  InlineVector<cl_mem, max_bindings> buffers;
  InlineVector<RawArgument, max_bindings> arguments;
  InlineVector<History*, max_bindings> reads;
  InlineVector<History*, max_bindings> writes;
  for (const auto& binding : bindings) {
    if (binding.role == Binding::Role::value) {
      arguments.push_back(binding.value);
    } else if (binding.role == Binding::Role::index_log) {
      arguments.push_back(raw(buffers.push_back(index_logs_.current())));
    } else if (binding.tensor == nullptr) {
      arguments.push_back(raw(buffers.push_back(nullptr)));
    } else {
      auto& memory = device_memory_of(*binding.tensor);
      arguments.push_back(raw(buffers.push_back(memory.memory())));
      (binding.role == Binding::Role::input ? reads : writes).push_back(memory.history());
    }
  }
  launch_raw(*kernel, range, arguments, {reads, writes}, name,
             trace_ ? std::optional(traffic_of(bindings)) : std::nullopt);
}

void Stream::launch_raw(CompiledKernel& kernel, const Range& range,
                        std::span<const RawArgument> arguments, const Access& access,
                        std::string_view name, std::optional<Traffic> traffic) {
  const bool compiles =
      compiles_at_launch_ && kernel.is_new_specialisation(range, device_->driver());
  const auto done =
      submit({"kernel", name, traffic}, access,
             compiles ? Completion::tracked : Completion::untracked, [&](const Ordering& ordering) {
               return kernel.enqueue(queue(), range, arguments, ordering);
             });
  if (!compiles) return;
  keep_until(done, finish_before_thread_ends(done.get()));
  if (kernel.program().improves_with_launches)
    newly_specialised_.insert(kernel.program().shared_from_this());
}

void Stream::copy(const Tensor& to, const Tensor& from) {
  submit({"copy", "copy", Traffic{byte_size(to), byte_size(to)}},
         {std::array{history_of(from)}, std::array{history_of(to)}}, Completion::untracked,
         [&](const Ordering& ordering) {
           return clEnqueueCopyBuffer(queue(), memory_of(from), memory_of(to), byte_offset(from),
                                      byte_offset(to), byte_size(to), ordering.wait_count,
                                      ordering.waits, ordering.done);
         });
}

void Stream::zero(const Tensor& tensor) {
  const auto bytes = byte_size(tensor);
  if (bytes == 0) return;
  // A wide pattern fills faster.
  constexpr std::array<std::byte, 16> zeros{};
  const auto width = std::size_t{1} << std::countr_zero(bytes | byte_offset(tensor) | zeros.size());
  submit({"copy", "fill", Traffic{0, bytes}}, {.writes = std::array{history_of(tensor)}},
         Completion::untracked, [&](const Ordering& ordering) {
           return clEnqueueFillBuffer(queue(), memory_of(tensor), zeros.data(), width,
                                      byte_offset(tensor), bytes, ordering.wait_count,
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

void Stream::finish_and_report() {
  finish();
  report_faults(index_logs_.take_all());
}

void Stream::keep_until(cl::Event done, std::shared_ptr<void> memory) {
  while (!kept_.empty() && is_done(kept_.front().first)) kept_.pop_front();
  if (memory) kept_.emplace_back(std::move(done), std::move(memory));
}

}  // namespace gpucompute::detail
