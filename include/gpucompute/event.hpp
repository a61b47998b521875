#pragma once

#include <chrono>
#include <gpucompute/common.hpp>
#include <memory>

namespace gpucompute {
namespace detail {
struct EventState;
}

class GPUCOMPUTE_API Event {
 public:
  /// Already done.
  Event() = default;
  void wait() const;
  bool is_done() const;

 private:
  friend detail::Internals;
  std::shared_ptr<const detail::EventState> state_;
};

/// Device time between two marks of a profiling queue. Waits for `end`.
GPUCOMPUTE_API std::chrono::duration<double> elapsed(const Event& start, const Event& end);

}  // namespace gpucompute
