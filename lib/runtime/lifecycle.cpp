#include "runtime/lifecycle.hpp"

#include <pthread.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <gpucompute/error.hpp>
#include <mutex>
#include <set>

namespace gpucompute::detail {
namespace {

struct LiveQueues {
  std::mutex mutex;
  std::multiset<cl_command_queue> queues;
};

LiveQueues& live_queues() {
  static auto& live = *new LiveQueues;  // A static Queue may outlive any static of ours.
  return live;
}

void begin_exit() {
  if (!is_in_phase(Phase::running)) return;
  auto& live = live_queues();
  const std::scoped_lock lock(live.mutex);
  for (cl_command_queue queue : live.queues) clFinish(queue);
  process_phase = Phase::exiting;
}

/// A driver may still be compiling a launch on its own threads when `main` returns, and its
/// compiler registers destructors as late as that. So no atexit handler is sure to run before them,
/// but the destructors of the exiting thread's thread_local objects are.
struct MainThreadGuard {
  ~MainThreadGuard() {
    if (::gettid() == ::getpid()) begin_exit();
  }
};

// Loading the library makes the guard on the thread that loads it.
[[maybe_unused]] const bool is_guarded = [] {
  thread_local const MainThreadGuard guard;
  return true;
}();

}  // namespace

void watch_for_forks() {
  static std::once_flag once;
  std::call_once(once,
                 [] { ::pthread_atfork(nullptr, nullptr, [] { process_phase = Phase::forked; }); });
}

void refuse_forked_child() {
  if (!is_in_phase(Phase::forked)) return;
  throw Unsupported(
      "this process was forked after its parent had used OpenCL, and no driver survives that; "
      "fork before the first call, or start the child with exec");
}

void cut_short_exits_of_forked_children() {
  static std::once_flag once;
  const auto end_child = [](int status, void*) {
    if (!is_in_phase(Phase::forked)) return;
    std::fflush(nullptr);
    std::_Exit(status);
  };
  std::call_once(once, ::on_exit, +end_child, nullptr);
}

FinishedAtExit::FinishedAtExit(cl_command_queue queue) : queue_(queue) {
  auto& live = live_queues();
  const std::scoped_lock lock(live.mutex);
  live.queues.insert(queue_);
}

FinishedAtExit::~FinishedAtExit() {
  if (is_in_phase(Phase::forked)) return;
  auto& live = live_queues();
  const std::scoped_lock lock(live.mutex);
  live.queues.erase(live.queues.find(queue_));
}

void watch_for_exit() {
  static std::once_flag once;
  std::call_once(once, [] { std::atexit(begin_exit); });
}

}  // namespace gpucompute::detail
