// CLBlast cannot hand over its programs, and its caches outlive every context. So it only plans: it
// is given stand-ins for OpenCL's objects, and the OpenCL functions that it imports are redirected
// to this file, which records what it would build, allocate and launch. The library then does that
// itself. A stand-in never reaches a loader, a layer or a driver, and the calls that CLBlast makes
// for the application pass through unchanged.
#pragma once

#include <functional>

#include "runtime/stream.hpp"

namespace gpucompute::detail {

struct StandInHandles {
  cl_device_id device;
  cl_command_queue queue;
};

/// CLBlast keeps parameters by device and never forgets a handle, so each `variant` of a real
/// device gets its own stand-ins, which last as long as the process.
StandInHandles stand_ins_for(cl_device_id device, const std::string& variant);

/// What CLBlast asked for in one call.
struct Recording {
  struct Launch {
    std::shared_ptr<const ProgramSource> source;
    std::string kernel;
    std::vector<std::string> arguments = {};
    Range range = {};
  };
  std::string name;
  std::vector<Launch> launches = {};
  /// The size of each scratch buffer. Its address is CLBlast's handle on the buffer.
  std::deque<std::size_t> scratch = {};
};

/// Any function of CLBlast's tells which library to redirect.
void redirect_clblast(const void* function);
/// `call_clblast` must use stand-ins, and no real object but buffers.
Recording record(std::string name, const std::function<void()>& call_clblast);
/// Allocates and builds everything before it launches anything.
void replay(Stream& stream, const Recording& recording, const Access& access);

}  // namespace gpucompute::detail
