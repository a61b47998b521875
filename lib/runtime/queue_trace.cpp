#include "runtime/queue_trace.hpp"

namespace gpucompute::detail {

QueueTrace::QueueTrace(const std::string& device_name) : track_("queue on " + device_name) {}

void QueueTrace::add(std::string_view category, std::string name, std::optional<Traffic> traffic,
                     cl::Event event) {
  commands_.push_back({category, std::move(name), traffic, std::move(event), trace_clock()});
  if (commands_.size() % 4096 == 0) write_finished();
}

void QueueTrace::write_finished() {
  std::vector<TraceSlice> slices;
  for (; !commands_.empty() && is_done(commands_.front().event); commands_.pop_front()) {
    const auto& command = commands_.front();
    const auto time = [&](cl_profiling_info moment) {
      cl_ulong nanoseconds = 0;
      const bool is_known = command.event.getProfilingInfo(moment, &nanoseconds) == CL_SUCCESS;
      return is_known ? static_cast<std::int64_t>(nanoseconds) : 0;
    };
    const auto end = time(CL_PROFILING_COMMAND_END);
    if (end == 0) continue;  // It failed, or this is an adopted queue that does not profile.
    if (!host_minus_device_)
      host_minus_device_ = command.enqueued - time(CL_PROFILING_COMMAND_QUEUED);
    slices.push_back({command.category, command.name,
                      time(CL_PROFILING_COMMAND_START) + *host_minus_device_,
                      end + *host_minus_device_, command.traffic});
  }
  track_.append(slices);
}

}  // namespace gpucompute::detail
