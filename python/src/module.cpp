// gpucompute._core, which the package's Python files turn into arrays.
#include "adapters.hpp"
#include "without_gil.hpp"

namespace gpucompute::python {
namespace {

void raise_as_pythons_own(const std::exception_ptr& thrown, void*) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InvalidArgument& error) {
    PyErr_SetString(PyExc_ValueError, error.what());
  } catch (const DeviceNotFound& error) {
    PyErr_SetString(PyExc_LookupError, error.what());
  } catch (const Unsupported& error) {
    PyErr_SetString(PyExc_NotImplementedError, error.what());
  } catch (const OutOfMemory& error) {
    PyErr_SetString(PyExc_MemoryError, error.what());
  } catch (const IoError& error) {
    PyErr_SetString(PyExc_OSError, error.what());
  }
}

/// An older handler runs after ours, and may wait for a thread. But atexit lets go of the handlers'
/// arguments only when all have run, or, in a child of multiprocessing, when none will.
void stop_other_threads_after_exit_handlers() {
  static bool has_run = false;
  const nb::capsule last(&has_run, [](void*) noexcept {
    if (has_run) stop_other_threads();
  });
  nb::module_::import_("atexit").attr("register")(
      nb::cpp_function([](nb::handle) { has_run = true; }), last);
}

void find_numpy_dtypes() {
  constexpr std::array names{"bool",    "int8",    "uint8",     "int16",     "uint16",
                             "int32",   "uint32",  "int64",     "uint64",    "float16",
                             "float32", "float64", "complex64", "complex128"};
  const nb::object dtype = nb::module_::import_("numpy").attr("dtype");
  std::ranges::transform(names, numpy_dtypes.begin(),
                         [&](const char* name) { return dtype(name).release(); });
}

}  // namespace
}  // namespace gpucompute::python

NB_MODULE(_core, module) {
  using namespace gpucompute::python;
  nb::set_leak_warnings(false);  // A daemon thread may hold arrays until the process ends.
  nb::register_exception_translator(raise_as_pythons_own);
  find_numpy_dtypes();
  stop_other_threads_after_exit_handlers();
  module.def("version", gpucompute::version);
  bind_formulas(module);
  bind_context(module);
  bind_queue(module);
}
