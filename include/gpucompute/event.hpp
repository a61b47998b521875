/// @file
/// Points in a queue's work, to wait for or to time.
#pragma once

#include <chrono>
#include <gpucompute/common.hpp>
#include <memory>

namespace gpucompute {
namespace detail {
struct EventState;
}

/// A shared handle on a point in a queue's work, from Queue::mark or an asynchronous copy.
class GPUCOMPUTE_API Event {
 public:
  /// Already done.
  Event() = default;
  /// Blocks until the work before this point is done. Throws DeviceError or OutOfMemory if it
  /// failed, and InvalidArgument for a bad index in it that no other wait has reported.
  void wait() const;
  /// Whether that work has ended, even by failing. It never blocks.
  bool is_done() const;

 private:
  friend detail::Internals;
  std::shared_ptr<const detail::EventState> state_;
};

/// Device time between two marks of a profiling queue. Waits for both, and throws as Event::wait
/// does. Throws InvalidArgument for an event that has no time: a default one, or one from a queue
/// without QueueOptions::profiling.
GPUCOMPUTE_API std::chrono::duration<double> elapsed(const Event& start, const Event& end);

}  // namespace gpucompute
