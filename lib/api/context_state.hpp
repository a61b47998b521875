#pragma once

#include "fft/planner.hpp"
#include "gemm/gemm.hpp"

namespace gpucompute::detail {

/// What the copies of a Context share. Tensors hold only the device.
struct ContextState {
  explicit ContextState(std::shared_ptr<Device> opened);

  std::shared_ptr<Device> device;
  std::shared_ptr<FftPlanner> fft;
  GemmDispatcher gemm;
};

inline ContextState& state_of(const Context& context) {
  refuse_forked_child();
  return *Internals::state(context);
}
inline Device& device_of(const Context& context) { return *state_of(context).device; }
inline FftPlanner& fft_planner_of(const Queue& queue) { return *state_of(queue.context()).fft; }

struct EventState {
  cl::Event handle;
  IndexLogs index_logs;  // Of the work before it.
};

inline Event make_event(cl::Event handle, IndexLogs index_logs = {}) {
  Event event;
  if (handle() != nullptr)
    Internals::event(event) =
        std::make_shared<EventState>(EventState{std::move(handle), std::move(index_logs)});
  return event;
}

}  // namespace gpucompute::detail
