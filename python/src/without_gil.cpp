#include "without_gil.hpp"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <thread>

namespace gpucompute::python {
namespace {

std::atomic<int> calls = 0;
std::atomic<bool> exit_has_begun = false;
thread_local bool is_the_exiting_thread = false;

// A forked child has none of the threads that were in calls.
[[maybe_unused]] const int registered = ::pthread_atfork(nullptr, nullptr, [] { calls = 0; });

void sleep_if_exiting() {
  if (!exit_has_begun || is_the_exiting_thread) return;
  --calls;
  while (true) ::pause();
}

}  // namespace

WithoutGil::WithoutGil() {
  ++calls;
  state_ = PyEval_SaveThread();
  sleep_if_exiting();
}

WithoutGil::~WithoutGil() {
  sleep_if_exiting();
  PyEval_RestoreThread(state_);
  --calls;
}

bool is_exiting() { return exit_has_begun; }

void stop_other_threads() {
  exit_has_begun = is_the_exiting_thread = true;
  const WithoutGil released;
  while (calls > 1) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

}  // namespace gpucompute::python
