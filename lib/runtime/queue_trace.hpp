#pragma once

#include <deque>

#include "core/trace.hpp"
#include "opencl/opencl.hpp"

namespace gpucompute::detail {

/// The commands of one queue, in device time.
class QueueTrace {
 public:
  explicit QueueTrace(const std::string& device_name);
  void add(std::string_view category, std::string name, std::optional<Traffic> traffic,
           cl::Event event);
  void write_finished();

 private:
  struct Command {
    std::string_view category;
    std::string name;
    std::optional<Traffic> traffic;
    cl::Event event;
    std::int64_t enqueued;
  };
  TraceTrack track_;
  std::deque<Command> commands_;
  std::optional<std::int64_t> host_minus_device_;
};

}  // namespace gpucompute::detail
