#pragma once

#include "fft/plan_cache.hpp"
#include "gemm/gemm.hpp"

namespace gpucompute::detail {

/// What the copies of a Context share. Tensors hold only the device.
struct ContextState {
  explicit ContextState(std::shared_ptr<Device> opened)
      : device(std::move(opened)), plans(std::make_shared<PlanCache>(device->info())) {
    device->set_reclaimable(plans);
  }

  std::shared_ptr<Device> device;
  std::shared_ptr<PlanCache> plans;
  Multiplier multiplier;
};

inline ContextState& state_of(const Context& context) {
  refuse_forked_child();
  return *Internals::state(context);
}
inline Device& device_of(const Context& context) { return *state_of(context).device; }
inline PlanCache& plans_of(const Queue& queue) { return *state_of(queue.context()).plans; }

struct EventState {
  cl::Event handle;
};

inline Event make_event(cl::Event handle) {
  Event event;
  if (handle() != nullptr)
    Internals::event(event) = std::make_shared<EventState>(EventState{std::move(handle)});
  return event;
}

}  // namespace gpucompute::detail
