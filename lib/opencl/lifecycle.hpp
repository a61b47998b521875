// The two moments after which a driver is not what it was: a fork, and the start of exit.
#pragma once

#include <CL/cl.h>

#include <atomic>
#include <memory>

namespace gpucompute::detail {

enum class Phase {
  running,
  exiting,  // Queued work has finished, and the driver's statics may be gone.
  forked,   // A child of a process that had started a driver, whose threads it lacks.
};
inline std::atomic<Phase> process_phase = Phase::running;
inline bool is_in_phase(Phase phase) {
  return process_phase.load(std::memory_order_relaxed) == phase;
}

/// Call before using a driver. Forks count from then on.
void watch_for_forks();
/// Throws Unsupported in a forked child, where the driver would hang.
void refuse_forked_child();

/// For a driver whose own clean-up at exit would hang in a forked child. The child then ends before
/// that, and before the exit handlers that are older than this call.
void cut_short_exits_of_forked_children();

/// These two cover an `exit` from a thread other than the main one. Call the first after getting a
/// program, and the second for a launch that the driver compiles on its own threads.
void watch_for_exit();
/// It holds for as long as the result is kept.
std::shared_ptr<void> finish_before_thread_ends(cl_event first_launch);

/// Call after compiling. A compiler makes statics at its first use, and exit destroys those before
/// the application's older ones, whose destructors may still ask for a kernel.
void note_compilers_statics();
bool are_compilers_statics_gone();

/// While one of these lives, exit first waits for the queue.
class FinishedAtExit {
 public:
  explicit FinishedAtExit(cl_command_queue queue);
  FinishedAtExit(const FinishedAtExit&) = delete;
  FinishedAtExit& operator=(const FinishedAtExit&) = delete;
  ~FinishedAtExit();

 private:
  cl_command_queue queue_;
};

}  // namespace gpucompute::detail
