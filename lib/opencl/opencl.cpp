#include "opencl/opencl.hpp"

#include "core/errors.hpp"

namespace gpucompute::detail {
namespace {

std::string_view name_of(cl_int status) {
#define NAME(code) \
  case code: return #code
  switch (status) {
    NAME(CL_DEVICE_NOT_AVAILABLE);
    NAME(CL_COMPILER_NOT_AVAILABLE);
    NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE);
    NAME(CL_OUT_OF_RESOURCES);
    NAME(CL_OUT_OF_HOST_MEMORY);
    NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    NAME(CL_INVALID_VALUE);
    NAME(CL_INVALID_DEVICE);
    NAME(CL_INVALID_CONTEXT);
    NAME(CL_INVALID_COMMAND_QUEUE);
    NAME(CL_INVALID_MEM_OBJECT);
    NAME(CL_INVALID_BUILD_OPTIONS);
    NAME(CL_INVALID_KERNEL_NAME);
    NAME(CL_INVALID_ARG_VALUE);
    NAME(CL_INVALID_ARG_SIZE);
    NAME(CL_INVALID_KERNEL_ARGS);
    NAME(CL_INVALID_WORK_GROUP_SIZE);
    NAME(CL_INVALID_WORK_ITEM_SIZE);
    NAME(CL_INVALID_EVENT);
    NAME(CL_INVALID_OPERATION);
    NAME(CL_INVALID_BUFFER_SIZE);
    NAME(CL_INVALID_GLOBAL_WORK_SIZE);
    default: return "an error";
  }
#undef NAME
}

}  // namespace

void throw_status(cl_int status, std::string_view action) {
  const auto message =
      fmt::format("{}: the driver reports {} ({})", action, name_of(status), status);
  if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY ||
      status == CL_INVALID_BUFFER_SIZE) {
    throw OutOfMemory(message);
  }
  throw DeviceError(message, status);
}

void throw_failed_query(cl_int status, cl_uint name) {
  throw_status(status, fmt::format("asking for OpenCL's property {:#x}", name));
}

std::string without_padding(std::string text) {
  text.erase(text.find_last_not_of(std::string_view(" \0", 2)) + 1);
  return text;
}

bool is_done(const cl::Event& event) {
  refuse_forked_child();
  return event() == nullptr || query<CL_EVENT_COMMAND_EXECUTION_STATUS>(event) <= CL_COMPLETE;
}

cl_int status_or_failure(const cl::Event& event) noexcept {
  if (event() == nullptr) return CL_COMPLETE;
  cl_int status = CL_COMPLETE;
  const cl_int failure = event.getInfo(CL_EVENT_COMMAND_EXECUTION_STATUS, &status);
  return failure == CL_SUCCESS ? status : failure;
}

void wait(const cl::Event& event) {
  refuse_forked_child();
  if (event() != nullptr) check(event.wait(), "wait");
}

}  // namespace gpucompute::detail
