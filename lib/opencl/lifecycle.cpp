#include "opencl/lifecycle.hpp"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <gpucompute/error.hpp>
#include <mutex>
#include <set>
#include <thread>
#include <vector>

#include "opencl/opencl.hpp"

namespace gpucompute::detail {
namespace {

std::atomic<bool> compiler_is_gone = false;

struct LiveQueues {
  std::mutex mutex;
  std::multiset<cl_command_queue> queues;
};

LiveQueues& live_queues() {
  static auto& live = *new LiveQueues;  // A static Queue may outlive any static of ours.
  return live;
}

std::vector<cl::Event> mark_ends_of_queues() {
  auto& live = live_queues();
  const std::scoped_lock lock(live.mutex);
  std::vector<cl::Event> ends;
  for (cl_command_queue queue : live.queues) {
    clEnqueueMarkerWithWaitList(queue, 0, nullptr, &ends.emplace_back()());
    clFlush(queue);
  }
  return ends;
}

/// What exit must not overtake is the driver's work on the host. Once that has stopped, the rest is
/// the device's, or waits for an event of the application's that may never come.
void wait_while_the_host_works(const std::vector<cl::Event>& ends) {
  using namespace std::chrono_literals;
  constexpr int most_spells = 60;
  for (int spell = 0; spell < most_spells; ++spell) {
    const auto used_before = std::clock();
    const auto end = std::chrono::steady_clock::now() + 2s;
    for (auto pause = 50us; std::chrono::steady_clock::now() < end;
         pause = std::min(2 * pause, 10'000us)) {
      if (std::ranges::all_of(ends, has_ended)) return;
      std::this_thread::sleep_for(pause);
    }
    if (std::clock() - used_before < CLOCKS_PER_SEC / 20) return;
  }
}

void begin_exit() {
  if (!is_in_phase(Phase::running)) return;
  wait_while_the_host_works(mark_ends_of_queues());
  process_phase = Phase::exiting;
}

/// A launch that stays queued is behind other work, perhaps for good, and is not being compiled.
bool finishes_unless_held_up(const cl::Event& launch) {
  using namespace std::chrono_literals;
  const auto start = std::chrono::steady_clock::now();
  while (!has_ended(launch)) {
    const auto status = status_or_failure(launch);
    if (std::chrono::steady_clock::now() - start > (status == CL_QUEUED ? 500ms : 120s))
      return false;
    std::this_thread::sleep_for(1ms);
  }
  return true;
}

/// Any thread may be the one that calls `exit`, and there is no telling that from its plain end.
struct FirstLaunches {
  static inline thread_local bool are_gone = false;  // Later destructors may still launch.
  std::vector<std::weak_ptr<cl::Event>> events;
  ~FirstLaunches() {
    are_gone = true;
    if (!is_in_phase(Phase::running)) return;
    for (const auto& event : events) {
      const auto launch = event.lock();
      if (!launch || finishes_unless_held_up(*launch)) continue;
      // If this is `exit`, the newest handler runs before the compiler's statics are destroyed.
      std::atexit(begin_exit);
      return;
    }
  }
};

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
      "fork before the first call, or start the child with exec, as Python's spawn does");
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

void note_compilers_statics() {
  static std::once_flag once;
  std::call_once(once, [] { std::atexit([] { compiler_is_gone = true; }); });
}

bool are_compilers_statics_gone() { return compiler_is_gone; }

std::shared_ptr<void> finish_before_thread_ends(cl_event first_launch) {
  if (FirstLaunches::are_gone) return nullptr;
  thread_local FirstLaunches launches;
  std::erase_if(launches.events, [](const auto& event) { return event.expired(); });
  auto launch = std::make_shared<cl::Event>(retained<cl::Event>(first_launch));
  launches.events.push_back(launch);
  return launch;
}

}  // namespace gpucompute::detail
