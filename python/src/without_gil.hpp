// Releasing the GIL in a way that survives the interpreter's exit.
//
// A daemon thread that takes the GIL back during exit is unwound by force, which aborts in a
// destructor. One that is still compiling then would find the compiler's statics destroyed.
#pragma once

#include <Python.h>

namespace gpucompute::python {

class WithoutGil {
 public:
  WithoutGil();
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil();

 private:
  PyThreadState* state_;
};

/// Waits for other threads' calls to end. From then on they sleep at the start or end of a call.
void stop_other_threads();
/// Whether that has been called.
bool is_exiting();

}  // namespace gpucompute::python
