#include "gemm/clblast/stand_ins.hpp"

#include <dlfcn.h>

#include <cstring>

#include "core/imports.hpp"
#include "core/text.hpp"

namespace gpucompute::detail {
namespace {

/// One object is the platform, the device, the context and the queue.
struct StandInDevice {
  cl_device_id real = nullptr;
};

struct StandInProgram {
  std::string text;
  std::shared_ptr<const ProgramSource> source = {};
};

struct StandInKernel {
  std::shared_ptr<const ProgramSource> source;
  std::string name;
  std::vector<std::string> arguments = {};
};

/// Never destroyed: CLBlast releases its programs while the process exits.
struct StandIns {
  std::mutex mutex;
  std::map<std::pair<cl_device_id, std::string>, StandInDevice> devices;
  std::map<const void*, std::unique_ptr<StandInProgram>> programs;
};
StandIns& stand_ins() {
  static auto& all = *new StandIns;
  return all;
}

thread_local StandInScope* in_progress = nullptr;

template <class StandIn>
StandIn& as(void* handle) {
  return *static_cast<StandIn*>(handle);
}

template <class Raw>
Raw hand_out(void* stand_in, cl_int* status = nullptr) {
  if (status != nullptr) *status = CL_SUCCESS;
  return static_cast<Raw>(stand_in);
}

template <class T>
cl_int answer(const T& value, std::size_t size, void* into, std::size_t* size_needed) {
  const auto bytes = raw(value);
  if (size_needed != nullptr) *size_needed = bytes.size;
  if (into != nullptr) std::memcpy(into, bytes.data, std::min(size, bytes.size));
  return CL_SUCCESS;
}

/// An imported function: ours within a StandInScope, and the real one otherwise.
template <auto Function>
struct Import;
template <class Result, class... Args, Result (*Function)(Args...)>
struct Import<Function> {
  static inline Result (*real)(Args...) = nullptr;
  static inline Result (*stand_in)(Args...) = nullptr;
  static Result call(Args... args) { return (in_progress != nullptr ? stand_in : real)(args...); }
};

using Imports = std::map<std::string, void*, std::less<>>;

template <auto Function>
void replace(Imports& imports, const char* name, decltype(Function) stand_in) {
  Import<Function>::real = reinterpret_cast<decltype(Function)>(::dlsym(RTLD_DEFAULT, name));
  Import<Function>::stand_in = stand_in;
  imports[name] = reinterpret_cast<void*>(Import<Function>::call);
}
#define REPLACE(function, ...) replace<function>(imports, #function, __VA_ARGS__)

void replace_device_calls(Imports& imports) {
  REPLACE(clGetCommandQueueInfo, [](cl_command_queue queue, cl_command_queue_info, std::size_t size,
                                    void* into, std::size_t* needed) {
    return answer(queue, size, into, needed);  // CLBlast asks only for the context and the device.
  });
  REPLACE(clGetDeviceInfo, [](cl_device_id device, cl_device_info name, std::size_t size,
                              void* into, std::size_t* needed) {
    // A platform of its own keeps our programs apart from those of the application's CLBlast calls.
    if (name == CL_DEVICE_PLATFORM) return answer(device, size, into, needed);
    return Import<clGetDeviceInfo>::real(as<StandInDevice>(device).real, name, size, into, needed);
  });
  REPLACE(clCreateBuffer, [](cl_context, cl_mem_flags, std::size_t size, void*, cl_int* status) {
    if (status != nullptr) *status = CL_SUCCESS;
    const auto& scratch = in_progress->scratch.emplace_back(in_progress->builder->scratch(size));
    return in_progress->stand_in_for(as_output(scratch));
  });
  // CLBlast asks only whether a buffer is large enough, and a tensor's always is.
  REPLACE(clGetMemObjectInfo,
          [](cl_mem, cl_mem_info, std::size_t size, void* into, std::size_t* needed) {
            return answer(std::size_t{SIZE_MAX}, size, into, needed);
          });
  REPLACE(clReleaseMemObject, [](cl_mem) { return CL_SUCCESS; });
}

/// CLBlast keeps programs after the call, so they are told apart by their handles.
cl_int release_program(cl_program program) {
  std::unique_lock lock(stand_ins().mutex);
  if (stand_ins().programs.erase(program) != 0) return CL_SUCCESS;
  lock.unlock();
  return Import<clReleaseProgram>::real(program);
}

/// In this order, a complex multiply-add is four fused instructions and not six.
std::string improved(std::string source) {
  constexpr std::string_view multiply_add = "c.x += MulReal(a,b); c.y += MulImag(a,b)";
  in_progress->has_unknown_source |= !contains(source, multiply_add);
  return replace_all(std::move(source), multiply_add,
                     "c.x = c.x + a.x*b.x - a.y*b.y; c.y = c.y + a.x*b.y + a.y*b.x");
}

void replace_program_calls(Imports& imports) {
  REPLACE(clCreateProgramWithSource, [](cl_context, cl_uint, const char** text,
                                        const std::size_t* size, cl_int* status) {
    auto program = std::make_unique<StandInProgram>(StandInProgram{improved({*text, *size})});
    auto* handle = hand_out<cl_program>(program.get(), status);
    const std::scoped_lock lock(stand_ins().mutex);
    stand_ins().programs[handle] = std::move(program);
    return handle;
  });
  REPLACE(clBuildProgram, [](cl_program handle, cl_uint, const cl_device_id*, const char* flags,
                             void (*)(cl_program, void*), void*) {
    auto& program = as<StandInProgram>(handle);
    program.source = std::make_shared<ProgramSource>(plain_source(
        "CLBlast " + in_progress->name, std::move(program.text), flags + std::string(" -w")));
    return CL_SUCCESS;
  });
  // CLBlast keeps a binary of each program, for other contexts on its platform. There are none.
  REPLACE(clGetProgramInfo,
          [](cl_program, cl_program_info name, std::size_t size, void* into, std::size_t* needed) {
            if (name == CL_PROGRAM_NUM_DEVICES) return answer(cl_uint{1}, size, into, needed);
            return name == CL_PROGRAM_BINARY_SIZES ? answer(std::size_t{1}, size, into, needed)
                                                   : CL_SUCCESS;
          });
  REPLACE(clReleaseProgram, release_program);
  imports["clReleaseProgram"] = reinterpret_cast<void*>(release_program);
}

void add_launch(const StandInKernel& kernel, const Range& range) {
  std::vector<Binding> bindings;
  for (const auto& argument : kernel.arguments) {
    auto& binding = bindings.emplace_back(
        Binding{Binding::Role::value, nullptr, {argument.data(), argument.size()}});
    for (const auto& buffer : in_progress->buffers) {
      if (bytes_of(&buffer) == argument) binding = buffer;
    }
  }
  in_progress->code_digest = kernel.source->manifest.at("source") + kernel.source->flags;
  // Other threads wait for CLBlast's lock, so the compile is left for later.
  auto build = [&programs = in_progress->builder->device().programs(), source = kernel.source,
                name = kernel.name, shortcut = in_progress->code_digest + kernel.name] {
    return programs.kernel(shortcut, [&] { return programs.get(*source)->kernel(name); });
  };
  in_progress->builder->launch_unbuilt(std::move(build), range, bindings, kernel.name);
}

void replace_kernel_calls(Imports& imports) {
  REPLACE(clCreateKernel, [](cl_program program, const char* name, cl_int* status) {
    return hand_out<cl_kernel>(new StandInKernel{as<StandInProgram>(program).source, name}, status);
  });
  REPLACE(clSetKernelArg, [](cl_kernel kernel, cl_uint index, std::size_t size, const void* value) {
    auto& arguments = as<StandInKernel>(kernel).arguments;
    arguments.resize(std::max<std::size_t>(arguments.size(), index + 1));
    arguments[index].assign(static_cast<const char*>(value), size);
    return CL_SUCCESS;
  });
  // CLBlast asks for its use of local memory, which the real launch will check.
  REPLACE(clGetKernelWorkGroupInfo,
          [](cl_kernel, cl_device_id, cl_kernel_work_group_info, std::size_t size, void* into,
             std::size_t* needed) { return answer(cl_ulong{0}, size, into, needed); });
  // CLBlast gets no events. It chains its kernels with them, which an in-order queue does anyway.
  REPLACE(
      clEnqueueNDRangeKernel,
      [](cl_command_queue, cl_kernel kernel, cl_uint rank, const std::size_t*,
         const std::size_t* global, const std::size_t* local, cl_uint, const cl_event*, cl_event*) {
        Range range{.rank = rank};
        std::copy_n(global, rank, range.global.begin());
        if (local != nullptr) std::copy_n(local, rank, range.local.begin());
        add_launch(as<StandInKernel>(kernel), range);
        return CL_SUCCESS;
      });
  REPLACE(clReleaseKernel, [](cl_kernel kernel) {
    delete &as<StandInKernel>(kernel);
    return CL_SUCCESS;
  });
}

}  // namespace

void redirect_clblast(const void* function) {
  Imports imports;
  replace_device_calls(imports);
  replace_program_calls(imports);
  replace_kernel_calls(imports);
  redirect_imports(function, imports);
}

StandInHandles stand_ins_for(cl_device_id device, const std::string& variant) {
  const std::scoped_lock lock(stand_ins().mutex);
  auto& stand_in = stand_ins().devices[{device, variant}];
  stand_in.real = device;
  return {hand_out<cl_device_id>(&stand_in), hand_out<cl_command_queue>(&stand_in)};
}

StandInScope::StandInScope() { in_progress = this; }
StandInScope::StandInScope(PlanBuilder& into, std::string routine)
    : builder(&into), name(std::move(routine)) {
  in_progress = this;
}
StandInScope::~StandInScope() { in_progress = nullptr; }

cl_mem StandInScope::stand_in_for(const Binding& buffer) {
  return hand_out<cl_mem>(&buffers.emplace_back(buffer));
}

}  // namespace gpucompute::detail
