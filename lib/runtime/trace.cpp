#include "runtime/trace.hpp"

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

std::int64_t host_nanoseconds() {
  static const auto origin = std::chrono::steady_clock::now();
  return std::chrono::nanoseconds(std::chrono::steady_clock::now() - origin).count();
}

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

std::int64_t new_track(const std::string& name) {
  static std::atomic<std::int64_t> count = 0;
  const auto track = ++count;
  trace_file()->append({json{{"ph", "M"},
                             {"name", "thread_name"},
                             {"pid", ::getpid()},
                             {"tid", track},
                             {"args", {{"name", name}}}}});
  return track;
}

json slice(std::int64_t track, std::string_view category, std::string_view name, std::int64_t start,
           std::int64_t end) {
  return {{"ph", "X"},
          {"cat", category},
          {"name", name},
          {"pid", ::getpid()},
          {"tid", track},
          {"ts", static_cast<double>(start) / 1e3},
          {"dur", static_cast<double>(end - start) / 1e3}};
}

}  // namespace

bool is_tracing() { return trace_file() != nullptr; }

TraceSpan::TraceSpan(std::string_view category, std::string_view name)
    : category_(category), name_(name) {
  if (is_tracing()) start_ = host_nanoseconds();
}

TraceSpan::~TraceSpan() {
  if (!start_) return;
  thread_local const auto track = new_track("host thread");
  trace_file()->append({slice(track, category_, fmt::format("{}: {}", category_, name_), *start_,
                              host_nanoseconds())});
}

QueueTrace::QueueTrace(const std::string& device_name)
    : track_(new_track("queue on " + device_name)) {}

void QueueTrace::add(std::string_view category, std::string name, EventHandle event) {
  commands_.push_back({category, std::move(name), std::move(event), host_nanoseconds()});
  if (commands_.size() % 4096 == 0) write_finished();
}

void QueueTrace::write_finished() {
  std::vector<json> events;
  for (; !commands_.empty() && is_done(commands_.front().event); commands_.pop_front()) {
    const auto& command = commands_.front();
    const auto time = [&](cl_profiling_info moment) {
      return static_cast<std::int64_t>(
          query<cl_ulong>(clGetEventProfilingInfo, command.event.get(), moment));
    };
    const auto end = time(CL_PROFILING_COMMAND_END);
    if (end == 0) continue;  // An adopted queue that does not profile.
    if (!host_minus_device_)
      host_minus_device_ = command.enqueued - time(CL_PROFILING_COMMAND_QUEUED);
    events.push_back(slice(track_, command.category, command.name,
                           time(CL_PROFILING_COMMAND_START) + *host_minus_device_,
                           end + *host_minus_device_));
  }
  trace_file()->append(events);
}

}  // namespace gpucompute::detail
