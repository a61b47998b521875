// GPUCOMPUTE_TRACE: a Chrome-format trace, with one track per host thread and one per queue.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpucompute::detail {

bool is_tracing();
/// In nanoseconds.
std::int64_t trace_clock();

/// Bytes of the device's global memory.
struct Traffic {
  std::uint64_t read = 0, written = 0;
};

struct TraceSlice {
  std::string_view category;
  std::string name;
  std::int64_t start, end;
  std::optional<Traffic> traffic = {};
};

/// A row of the trace. Make one only while tracing.
class TraceTrack {
 public:
  explicit TraceTrack(const std::string& name);
  void append(const std::vector<TraceSlice>& slices) const;

 private:
  std::int64_t number_;
};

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

}  // namespace gpucompute::detail
