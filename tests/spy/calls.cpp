// The calls that make, use and release objects: each is counted, and can be made to fail.
#include <array>
#include <atomic>
#include <cstring>
#include <span>

#include "interpose.hpp"

namespace {

enum Object { context, queue, buffer, program, kernel, event };
constexpr std::array object_names{"context", "queue", "buffer", "program", "kernel", "event"};
std::array<std::atomic<long>, object_names.size()> counts;

std::atomic<spy::Call> failing_kind;
std::atomic<int> calls_left = 0;
std::atomic<bool> failed = false;

bool has_kernel_without_parameters(cl_program handle) {
  std::array<cl_kernel, 64> kernels{};
  cl_uint count = 0, parameters = 0;
  REAL(clCreateKernelsInProgram)(handle, kernels.size(), kernels.data(), &count);
  bool has_one = false;
  for (auto* each : std::span(kernels).first(count)) {
    REAL(clGetKernelInfo)(each, CL_KERNEL_NUM_ARGS, sizeof parameters, &parameters, nullptr);
    REAL(clReleaseKernel)(each);
    has_one |= parameters == 0;
  }
  return has_one;
}

bool is_to_fail(spy::Call kind) {
  if (kind != failing_kind || calls_left <= 0) return false;
  if (--calls_left != 0) return false;
  return failed = true;
}

template <class Handle>
Handle counted(Object object, Handle handle) {
  if (handle != nullptr) ++counts[object];
  return handle;
}

std::nullptr_t refuse(cl_int* status, cl_int code) {
  if (status != nullptr) *status = code;
  return nullptr;
}

/// `call` makes the real call, which may give an event through `done`.
template <class Call>
cl_int enqueue(cl_event* done, const Call& call) {
  if (is_to_fail(spy::Call::enqueue)) return CL_OUT_OF_RESOURCES;
  const cl_int status = call();
  if (status == CL_SUCCESS && done != nullptr) counted(event, *done);
  return status;
}

}  // namespace

void spy::fail(Call kind, int nth) {
  failing_kind = kind;
  calls_left = nth;
  failed = false;
}

bool spy::has_failed() { return failed; }

std::map<std::string, long> spy::references() {
  std::map<std::string, long> all;
  for (std::size_t at = 0; at < counts.size(); ++at) all[object_names.at(at)] = counts.at(at);
  return all;
}

#define COUNT_REFERENCES(Name, Handle, object)                                                   \
  cl_int clRetain##Name(Handle handle) { return REAL(clRetain##Name)(counted(object, handle)); } \
  cl_int clRelease##Name(Handle handle) {                                                        \
    --counts[object];                                                                            \
    return REAL(clRelease##Name)(handle);                                                        \
  }
COUNT_REFERENCES(Context, cl_context, context)
COUNT_REFERENCES(CommandQueue, cl_command_queue, queue)
COUNT_REFERENCES(MemObject, cl_mem, buffer)
COUNT_REFERENCES(Program, cl_program, program)
COUNT_REFERENCES(Kernel, cl_kernel, kernel)
COUNT_REFERENCES(Event, cl_event, event)

cl_int clRetainDevice(cl_device_id device) { return REAL(clRetainDevice)(device); }

cl_context clCreateContext(const cl_context_properties* properties, cl_uint count,
                           const cl_device_id* devices,
                           void (*notify)(const char*, const void*, size_t, void*), void* data,
                           cl_int* status) {
  if (is_to_fail(spy::Call::allocation)) return refuse(status, CL_OUT_OF_HOST_MEMORY);
  return counted(context, REAL(clCreateContext)(properties, count, devices, notify, data, status));
}

cl_command_queue clCreateCommandQueue(cl_context owner, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int* status) {
  if (is_to_fail(spy::Call::allocation)) return refuse(status, CL_OUT_OF_HOST_MEMORY);
  return counted(queue, REAL(clCreateCommandQueue)(owner, device, properties, status));
}

cl_mem clCreateBuffer(cl_context owner, cl_mem_flags flags, size_t size, void* host,
                      cl_int* status) {
  if (size == spy::number("SPY_CRASH_AT")) std::abort();
  if (size > spy::number("SPY_MAX_ALLOCATION").value_or(size))
    return refuse(status, CL_INVALID_BUFFER_SIZE);
  if (is_to_fail(spy::Call::allocation)) return refuse(status, CL_MEM_OBJECT_ALLOCATION_FAILURE);
  return counted(buffer, REAL(clCreateBuffer)(owner, flags, size, host, status));
}

cl_mem clCreateSubBuffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type,
                         const void* region, cl_int* status) {
  if (is_to_fail(spy::Call::allocation)) return refuse(status, CL_OUT_OF_HOST_MEMORY);
  return counted(buffer, REAL(clCreateSubBuffer)(parent, flags, type, region, status));
}

cl_program clCreateProgramWithSource(cl_context owner, cl_uint count, const char** texts,
                                     const size_t* lengths, cl_int* status) {
  std::string source;
  for (cl_uint at = 0; at < count; ++at) {
    const bool has_length = lengths != nullptr && lengths[at] != 0;
    source += has_length ? std::string_view(texts[at], lengths[at]) : texts[at];
  }
  source = spy::disturbed(source);
  const char* text = source.c_str();
  const size_t length = source.size();
  return counted(program, REAL(clCreateProgramWithSource)(owner, 1, &text, &length, status));
}

cl_program clCreateProgramWithBinary(cl_context owner, cl_uint count, const cl_device_id* devices,
                                     const size_t* lengths, const unsigned char** binaries,
                                     cl_int* each_status, cl_int* status) {
  return counted(program, REAL(clCreateProgramWithBinary)(owner, count, devices, lengths, binaries,
                                                          each_status, status));
}

cl_int clBuildProgram(cl_program handle, cl_uint count, const cl_device_id* devices,
                      const char* flags, void (*notify)(cl_program, void*), void* data) {
  if (is_to_fail(spy::Call::build)) return CL_BUILD_PROGRAM_FAILURE;
  const cl_int status = REAL(clBuildProgram)(handle, count, devices, flags, notify, data);
  const bool records = flags != nullptr && std::strstr(flags, "-cl-kernel-arg-info") != nullptr;
  const bool fails_as_nvidia = status == CL_SUCCESS && records && spy::number("SPY_NVIDIA") &&
                               has_kernel_without_parameters(handle);
  return fails_as_nvidia ? CL_BUILD_PROGRAM_FAILURE : status;
}

cl_kernel clCreateKernel(cl_program owner, const char* name, cl_int* status) {
  if (is_to_fail(spy::Call::allocation)) return refuse(status, CL_OUT_OF_HOST_MEMORY);
  return counted(kernel, REAL(clCreateKernel)(owner, name, status));
}

// Every clEnqueue function ends in these.
#define ORDERING cl_uint wait_count, const cl_event *waits, cl_event *done
#define FORWARD(name, ...) \
  enqueue(done, [&] { return REAL(name)(__VA_ARGS__, wait_count, waits, done); })

cl_int clEnqueueNDRangeKernel(cl_command_queue on, cl_kernel what, cl_uint rank,
                              const size_t* offset, const size_t* global, const size_t* local,
                              ORDERING) {
  if (const auto bits = spy::number("SPY_ADDRESS_BITS"); bits && global[0] >> *bits != 0)
    return CL_INVALID_GLOBAL_WORK_SIZE;
  return FORWARD(clEnqueueNDRangeKernel, on, what, rank, offset, global, local);
}

cl_int clEnqueueWriteBuffer(cl_command_queue on, cl_mem to, cl_bool blocks, size_t offset,
                            size_t size, const void* host, ORDERING) {
  return FORWARD(clEnqueueWriteBuffer, on, to, blocks, offset, size, host);
}

cl_int clEnqueueReadBuffer(cl_command_queue on, cl_mem from, cl_bool blocks, size_t offset,
                           size_t size, void* host, ORDERING) {
  return FORWARD(clEnqueueReadBuffer, on, from, blocks, offset, size, host);
}

cl_int clEnqueueCopyBuffer(cl_command_queue on, cl_mem from, cl_mem to, size_t from_offset,
                           size_t to_offset, size_t size, ORDERING) {
  return FORWARD(clEnqueueCopyBuffer, on, from, to, from_offset, to_offset, size);
}

cl_int clEnqueueFillBuffer(cl_command_queue on, cl_mem to, const void* pattern, size_t width,
                           size_t offset, size_t size, ORDERING) {
  return FORWARD(clEnqueueFillBuffer, on, to, pattern, width, offset, size);
}

cl_int clEnqueueMigrateMemObjects(cl_command_queue on, cl_uint count, const cl_mem* buffers,
                                  cl_mem_migration_flags flags, ORDERING) {
  return FORWARD(clEnqueueMigrateMemObjects, on, count, buffers, flags);
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue on, ORDERING) {
  return FORWARD(clEnqueueMarkerWithWaitList, on);
}

void* clEnqueueMapBuffer(cl_command_queue on, cl_mem what, cl_bool blocks, cl_map_flags flags,
                         size_t offset, size_t size, ORDERING, cl_int* status) {
  if (is_to_fail(spy::Call::enqueue)) return refuse(status, CL_MAP_FAILURE);
  return REAL(clEnqueueMapBuffer)(on, what, blocks, flags, offset, size, wait_count, waits, done,
                                  status);
}
