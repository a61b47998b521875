// CLBlast cannot hand over its programs, and its caches outlive every context. So it only plans: it
// is given stand-ins for OpenCL's objects, and the OpenCL functions that it imports are redirected
// to this file, which hands what it would build, allocate and launch to a PlanBuilder.
// A stand-in never reaches a loader, a layer or a driver, and the calls that CLBlast makes
// for the application pass through unchanged.
#pragma once

#include <deque>

#include "runtime/plan_builder.hpp"

namespace gpucompute::detail {

struct StandInHandles {
  cl_device_id device;
  cl_command_queue queue;
};

/// CLBlast keeps parameters by device and never forgets a handle, so each `variant` of a real
/// device gets its own stand-ins, which last as long as the process.
StandInHandles stand_ins_for(cl_device_id device, const std::string& variant);

/// Any function of CLBlast's tells which library to redirect.
void redirect_clblast(const void* function);

/// While one lives, this thread's calls into CLBlast must be given stand-ins and no real object.
struct StandInScope {
  /// For calls that only ask questions.
  StandInScope();
  /// `routine` names the programs that CLBlast makes.
  StandInScope(PlanBuilder& into, std::string routine);
  StandInScope(const StandInScope&) = delete;
  StandInScope& operator=(const StandInScope&) = delete;
  ~StandInScope();

  cl_mem stand_in_for(const Binding& buffer);

  PlanBuilder* builder = nullptr;
  std::string name;
  std::deque<Binding> buffers;  // The address of each is its stand-in.
  std::deque<Tensor> scratch;
  std::string code_digest;  // Of the program of the launches. A routine has only one.
  /// A program that was made here lacked the line that the library improves on.
  bool has_unknown_source = false;
};

}  // namespace gpucompute::detail
