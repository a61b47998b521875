#include "core/trace.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <mutex>
#include <nlohmann/json.hpp>

#include "core/errors.hpp"
#include "core/output_file.hpp"
#include "core/text.hpp"

namespace gpucompute::detail {
namespace {

using nlohmann::json;

/// Closes the JSON array after every write, so that the file is whole however the process ends.
class TraceFile {
 public:
  explicit TraceFile(const std::string& path)
      : file_(writable_target(path), O_WRONLY | O_CREAT | O_TRUNC, 0666) {
    file_.write(0, "[\n]\n");
  }

  void append(const std::vector<json>& events) {
    const std::scoped_lock lock(mutex_);
    std::string text;
    for (const auto& event : events) {
      text += (end_ == 1 && text.empty() ? "\n" : ",\n") +
              event.dump(-1, ' ', false, json::error_handler_t::replace);
    }
    try {
      file_.write(end_, text + "\n]\n");
      end_ += text.size();
    } catch (const IoError& error) {
      warn_once("trace", fmt::format("the trace is incomplete: {}", error.what()));
    }
  }

 private:
  std::mutex mutex_;
  File file_;
  std::uint64_t end_ = 1;
};

TraceFile* trace_file() {
  // Never destroyed, because a static Queue may write while the program exits.
  static TraceFile* const file = []() -> TraceFile* {
    const auto path =
        replace_all(environment("GPUCOMPUTE_TRACE"), "%p", std::to_string(::getpid()));
    try {
      return path.empty() ? nullptr : new TraceFile(path);
    } catch (const IoError& error) {
      warn_once("trace", fmt::format("GPUCOMPUTE_TRACE is ignored: {}", error.what()));
      return nullptr;
    }
  }();
  return file;
}

std::atomic<std::int64_t> track_count = 0;

}  // namespace

bool is_tracing() { return trace_file() != nullptr; }

std::int64_t trace_clock() {
  static const auto origin = std::chrono::steady_clock::now();
  return std::chrono::nanoseconds(std::chrono::steady_clock::now() - origin).count();
}

TraceTrack::TraceTrack(const std::string& name) : number_(++track_count) {
  trace_file()->append({json{{"ph", "M"},
                             {"name", "thread_name"},
                             {"pid", ::getpid()},
                             {"tid", number_},
                             {"args", {{"name", name}}}}});
}

void TraceTrack::append(const std::vector<TraceSlice>& slices) const {
  std::vector<json> events;
  for (const auto& [category, name, start, end, traffic] : slices) {
    events.push_back({{"ph", "X"},
                      {"cat", category},
                      {"name", name},
                      {"pid", ::getpid()},
                      {"tid", number_},
                      {"ts", static_cast<double>(start) / 1e3},
                      {"dur", static_cast<double>(end - start) / 1e3}});
    if (traffic)
      events.back()["args"] = {{"bytes_read", traffic->read}, {"bytes_written", traffic->written}};
  }
  trace_file()->append(events);
}

TraceSpan::TraceSpan(std::string_view category, std::string_view name)
    : category_(category), name_(name) {
  if (is_tracing()) start_ = trace_clock();
}

TraceSpan::~TraceSpan() {
  if (!start_) return;
  thread_local const TraceTrack track("host thread");
  track.append({{category_, fmt::format("{}: {}", category_, name_), *start_, trace_clock()}});
}

}  // namespace gpucompute::detail
