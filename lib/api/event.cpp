#include "api/context_state.hpp"

namespace gpucompute {

void Event::wait() const {
  if (!state_) return;
  detail::wait(state_->handle);
  detail::report_faults(state_->index_logs);
}

bool Event::is_done() const { return !state_ || detail::is_done(state_->handle); }

std::chrono::duration<double> elapsed(const Event& start, const Event& end) {
  const auto nanoseconds = [](const Event& event) {
    event.wait();
    const auto& state = detail::Internals::event(event);
    cl_ulong time = 0;
    if (!state || state->handle.getProfilingInfo(CL_PROFILING_COMMAND_END, &time) != CL_SUCCESS) {
      detail::fail("elapsed: both events must come from a Queue made with {{.profiling = true}}");
    }
    return static_cast<std::int64_t>(time);
  };
  return std::chrono::nanoseconds(nanoseconds(end) - nanoseconds(start));
}

}  // namespace gpucompute
