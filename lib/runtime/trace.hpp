// GPUCOMPUTE_TRACE: a Chrome-format trace, with one track per host thread and one per queue.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/opencl.hpp"

namespace gpucompute::detail {

bool is_tracing();

/// Host work, from construction to destruction. The views must outlive it.
class TraceSpan {
 public:
  TraceSpan(std::string_view category, std::string_view name);
  TraceSpan(const TraceSpan&) = delete;
  TraceSpan& operator=(const TraceSpan&) = delete;
  ~TraceSpan();
  void discard() { start_.reset(); }

 private:
  std::string_view category_, name_;
  std::optional<std::int64_t> start_;
};

/// The commands of one queue, in device time.
class QueueTrace {
 public:
  explicit QueueTrace(const std::string& device_name);
  void add(std::string_view category, std::string name, EventHandle event);
  void write_finished();

 private:
  struct Command {
    std::string_view category;
    std::string name;
    EventHandle event;
    std::int64_t enqueued;
  };
  std::int64_t track_;
  std::deque<Command> commands_;
  std::optional<std::int64_t> host_minus_device_;
};

}  // namespace gpucompute::detail
