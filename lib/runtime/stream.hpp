#pragma once

#include <deque>
#include <optional>

#include "runtime/encoder.hpp"
#include "runtime/index_log.hpp"
#include "runtime/queue_trace.hpp"
#include "runtime/staging.hpp"

namespace gpucompute::detail {

/// How a command appears in the trace and in errors.
struct Label {
  std::string_view category;  // Must be a literal.
  std::string_view name;
  std::optional<Traffic> traffic = {};
};

enum class Completion {
  untracked,
  tracked,     // The caller wants the command's event.
  open_ended,  // Commands that we will not see follow it, on the same memory.
};

/// The one way to the device: an in-order queue whose commands declare the memory that they touch.
class Stream final : public Encoder {
 public:
  Stream(const std::shared_ptr<Device>& device, bool profiling);
  Stream(std::shared_ptr<Device> device, cl::CommandQueue queue);

  ~Stream();

  cl_command_queue queue() const { return queue_.get(); }

  void launch(const std::shared_ptr<CompiledKernel>& kernel, const Range& range,
              std::span<const Binding> bindings, std::string_view name) override;
  void copy(const Tensor& to, const Tensor& from) override;
  void zero(const Tensor& tensor) override;

  /// `enqueue` takes an Ordering, makes one clEnqueue call and returns its status.
  template <class Enqueue>
  cl::Event submit(const Label& label, const Access& access, Completion completion,
                   const Enqueue& enqueue) {
    auto& scheduler = device_->scheduler();
    const auto dependencies = scheduler.dependencies(id_, access);
    std::vector<cl_event> waits;
    waits.reserve(dependencies.size());
    for (const auto& event : dependencies) waits.push_back(event.get());
    const bool is_awaited = completion == Completion::tracked || scheduler.has_several_streams();
    cl::Event done;
    check(
        enqueue(Ordering{static_cast<cl_uint>(waits.size()), waits.empty() ? nullptr : waits.data(),
                         is_awaited || trace_ ? &done() : nullptr}),
        label.name);
    if (is_awaited) check(clFlush(queue()), label.name);
    scheduler.record({id_, done, completion == Completion::open_ended}, access);
    if (trace_ && !label.category.empty())
      trace_->add(label.category, std::string(label.name), label.traffic, done);
    return done;
  }

  /// For a user's kernel, whose pointers may be sub-buffers, and of any number.
  void launch_raw(CompiledKernel& kernel, const Range& range,
                  std::span<const RawArgument> arguments, const Access& access,
                  std::string_view name, std::optional<Traffic> traffic = {});

  /// Orders the commands that are enqueued next as if they made this access.
  cl::Event mark(const Access& access = {}, Completion completion = Completion::tracked);
  void wait_for(const cl::Event& event);
  void finish();
  /// Also throws for a bad index. Only a wait that the user asked for may do so.
  void finish_and_report();
  OpenIndexLogs& index_logs() { return index_logs_; }

  Staging& staging() { return staging_; }
  /// Holds host memory that a command of this queue is using.
  void keep_until(cl::Event done, std::shared_ptr<void> memory);

 private:
  Tensor allocate(const Layout& contiguous) override;

  std::shared_ptr<Device> device_;
  cl::CommandQueue queue_;
  FinishedAtExit finished_at_exit_{queue_.get()};
  StreamId id_;
  std::optional<QueueTrace> trace_;
  bool compiles_at_launch_ = device_->capabilities().compiles_at_launch;
  std::set<std::shared_ptr<CompiledProgram>> newly_specialised_;
  Staging staging_{*device_};
  OpenIndexLogs index_logs_{*device_};
  std::deque<std::pair<cl::Event, std::shared_ptr<void>>> kept_;
};

}  // namespace gpucompute::detail
