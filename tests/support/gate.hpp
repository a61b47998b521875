#pragma once

#include <future>
#include <gpucompute/interop.hpp>

#include "support/support.hpp"

namespace test {

/// Oclgrind runs commands inside the calls that wait, and spins there on a user event.
inline boost::unit_test::precondition needs_gates() {
  return needs("a driver with threads of its own", std::not_fn(is_simulator));
}

/// Holds a queue back until `open`, so that what waits for it can be told from what does not.
class Gate {
 public:
  explicit Gate(gc::Queue& queue) : event_(clCreateUserEvent(native(queue.context()), nullptr)) {
    queue.wait_for(adopt(queue.context(), event_));
  }
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate() { clReleaseEvent(event_); }
  void open() { clSetUserEventStatus(event_, CL_COMPLETE); }

  /// Whether `action` returns with the gate still shut. Opens it either way.
  bool does_not_block(const std::function<void()>& action) {
    auto done = std::async(std::launch::async, action);
    const bool has_returned = done.wait_for(std::chrono::seconds(30)) == std::future_status::ready;
    open();
    done.get();
    return has_returned;
  }

 private:
  cl_event event_;
};

inline bool is_held_back(gc::Queue& queue) {
  const auto mark = queue.mark();
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  return !mark.is_done();
}

}  // namespace test
