// CLBlast cannot hand over its programs, and its caches outlive every context. So it is given
// stand-in OpenCL objects, whose dispatch table the ICD loader follows into this file. They record
// what CLBlast would build and launch, and the library then does that itself.
#pragma once

#include <functional>

#include "runtime/stream.hpp"

namespace gpucompute::detail {

/// False when no ICD loader stands between CLBlast and the driver, or layers stand there too.
bool stand_ins_work();

struct StandInHandles {
  cl_device_id device;
  cl_command_queue queue;
};

/// CLBlast keeps parameters by device and never forgets a handle, so each `variant` of a real
/// device gets its own stand-ins, which last as long as the process.
StandInHandles stand_ins_for(cl_device_id device, const std::string& variant);

/// Calls `call_clblast`, which must use stand-ins, then runs the kernels that it asked for.
void replay_on(Stream& stream, const Access& access, const std::string& name,
               const std::function<void()>& call_clblast);

}  // namespace gpucompute::detail
