#pragma once

#include "gemm/gemm.hpp"
#include "graph/evaluator.hpp"

namespace gpucompute::detail {

/// What the copies of a Context share. Tensors hold only the device.
struct ContextState {
  explicit ContextState(std::shared_ptr<Device> opened);

  std::shared_ptr<Device> device;
  std::shared_ptr<GraphPlanner> graphs;
  GemmDispatcher gemm;
};

inline ContextState& state_of(const Context& context) {
  refuse_forked_child();
  return *Internals::state(context);
}
inline Device& device_of(const Context& context) { return *state_of(context).device; }
inline FftPlanner& fft_planner_of(const Queue& queue) {
  return state_of(queue.context()).graphs->fft();
}
inline Evaluator evaluator_of(Queue& queue) {
  return {Internals::stream(queue), *Internals::state(queue.context())->graphs};
}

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
