#include "gemm/stand_ins.hpp"

#include <CL/cl_icd.h>
#include <dlfcn.h>

#include <bit>
#include <cstring>

#include "core/text.hpp"

namespace gpucompute::detail {
namespace {

const cl_icd_dispatch* dispatch_table();

/// The loader takes the first word of any handle for its driver's table.
struct Object {
  const cl_icd_dispatch* dispatch = dispatch_table();
};

/// One object is the platform, the device, the context and the queue.
struct StandInDevice : Object {
  cl_device_id real = nullptr;
};

struct StandInProgram : Object {
  std::string text;
  std::shared_ptr<const ProgramSource> source;
};

struct Launch {
  std::shared_ptr<const ProgramSource> source;
  std::string kernel;
  std::vector<std::string> arguments = {};
  Range range = {};
};

struct StandInKernel : Object {
  Launch launch;
};

struct Recording {
  Stream& stream;
  const std::string& name;
  std::vector<Launch> launches = {};
  std::vector<Tensor> scratch = {};
};
thread_local Recording* recording = nullptr;

template <class StandIn>
StandIn& as(void* handle) {
  return *static_cast<StandIn*>(handle);
}

template <class Raw>
Raw hand_out(Object* object, cl_int* status) {
  if (status != nullptr) *status = CL_SUCCESS;
  return reinterpret_cast<Raw>(object);
}

template <class T>
cl_int answer(const T& value, std::size_t size, void* into, std::size_t* size_needed) {
  const auto bytes = raw(value);
  if (size_needed != nullptr) *size_needed = bytes.size;
  if (into != nullptr) std::memcpy(into, bytes.data, std::min(size, bytes.size));
  return CL_SUCCESS;
}

void add_device_calls(cl_icd_dispatch& table) {
  table.clGetCommandQueueInfo = [](cl_command_queue queue, cl_command_queue_info, std::size_t size,
                                   void* into, std::size_t* needed) {
    return answer(queue, size, into, needed);  // CLBlast asks only for the context and the device.
  };
  table.clGetDeviceInfo = [](cl_device_id device, cl_device_info name, std::size_t size, void* into,
                             std::size_t* needed) {
    // A platform of its own keeps our programs apart from those of the application's CLBlast calls.
    if (name == CL_DEVICE_PLATFORM) return answer(device, size, into, needed);
    return clGetDeviceInfo(as<StandInDevice>(device).real, name, size, into, needed);
  };
  table.clCreateBuffer = [](cl_context, cl_mem_flags, std::size_t size, void*, cl_int* status) {
    cl_mem memory = nullptr;
    *status = CL_SUCCESS;
    try {
      memory = memory_of(recording->scratch.emplace_back(
          recording->stream.scratch(std::max<std::size_t>(size, 1))));
    } catch (const Error&) {
      *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    }
    return MemoryHandle::retained(memory).release();
  };
}

void add_program_calls(cl_icd_dispatch& table) {
  table.clCreateProgramWithSource = [](cl_context, cl_uint, const char** text,
                                       const std::size_t* size, cl_int* status) {
    // In this order, a complex multiply-add is four fused instructions and not six.
    auto faster = replace_all({*text, *size}, "c.x += MulReal(a,b); c.y += MulImag(a,b)",
                              "c.x = c.x + a.x*b.x - a.y*b.y; c.y = c.y + a.x*b.y + a.y*b.x");
    return hand_out<cl_program>(new StandInProgram{{}, std::move(faster), {}}, status);
  };
  table.clBuildProgram = [](cl_program handle, cl_uint, const cl_device_id*, const char* flags,
                            void (*)(cl_program, void*), void*) {
    auto& program = as<StandInProgram>(handle);
    program.source = std::make_shared<ProgramSource>(plain_source(
        "CLBlast " + recording->name, std::move(program.text), flags + std::string(" -w")));
    return CL_SUCCESS;
  };
  // CLBlast keeps a binary of each program, for other contexts on its platform. There are none.
  table.clGetProgramInfo = [](cl_program, cl_program_info name, std::size_t size, void* into,
                              std::size_t* needed) {
    if (name == CL_PROGRAM_NUM_DEVICES) return answer(cl_uint{1}, size, into, needed);
    return name == CL_PROGRAM_BINARY_SIZES ? answer(std::size_t{1}, size, into, needed)
                                           : CL_SUCCESS;
  };
  table.clReleaseProgram = [](cl_program program) {
    delete &as<StandInProgram>(program);
    return CL_SUCCESS;
  };
}

void add_kernel_calls(cl_icd_dispatch& table) {
  table.clCreateKernel = [](cl_program program, const char* name, cl_int* status) {
    return hand_out<cl_kernel>(new StandInKernel{{}, {as<StandInProgram>(program).source, name}},
                               status);
  };
  table.clSetKernelArg = [](cl_kernel kernel, cl_uint index, std::size_t size, const void* value) {
    auto& arguments = as<StandInKernel>(kernel).launch.arguments;
    arguments.resize(std::max<std::size_t>(arguments.size(), index + 1));
    arguments[index].assign(static_cast<const char*>(value), size);
    return CL_SUCCESS;
  };
  table.clGetKernelWorkGroupInfo = [](cl_kernel, cl_device_id, cl_kernel_work_group_info,
                                      std::size_t size, void* into, std::size_t* needed) {
    return answer(cl_ulong{0}, size, into,
                  needed);  // Its use of local memory; the real launch decides.
  };
  // CLBlast gets no events. It chains its kernels with them, which an in-order queue does anyway.
  table.clEnqueueNDRangeKernel = [](cl_command_queue, cl_kernel kernel, cl_uint rank,
                                    const std::size_t*, const std::size_t* global,
                                    const std::size_t* local, cl_uint, const cl_event*, cl_event*) {
    auto& range = recording->launches.emplace_back(as<StandInKernel>(kernel).launch).range;
    range.rank = rank;
    std::copy_n(global, rank, range.global.begin());
    if (local != nullptr) std::copy_n(local, rank, range.local.begin());
    return CL_SUCCESS;
  };
  table.clReleaseKernel = [](cl_kernel kernel) {
    delete &as<StandInKernel>(kernel);
    return CL_SUCCESS;
  };
}

const cl_icd_dispatch* dispatch_table() {
  static const cl_icd_dispatch table = [] {
    // An empty slot would crash. The first stays empty, because newer loaders read a tag there.
    std::array<cl_int (*)(), sizeof(cl_icd_dispatch) / sizeof(void*)> slots{};
    std::fill(
        slots.begin() + 1, slots.end(), +[]() -> cl_int { return CL_INVALID_OPERATION; });
    auto filled = std::bit_cast<cl_icd_dispatch>(slots);
    add_device_calls(filled);
    add_program_calls(filled);
    add_kernel_calls(filled);
    return filled;
  }();
  return &table;
}

}  // namespace

bool stand_ins_work() {
  static const bool work = [] {
    Dl_info library{};
    return ::dladdr(::dlsym(RTLD_DEFAULT, "clGetKernelWorkGroupInfo"), &library) != 0 &&
           contains(library.dli_fname, "libOpenCL") && environment("OPENCL_LAYERS").empty();
  }();
  return work;
}

StandInHandles stand_ins_for(cl_device_id device, const std::string& variant) {
  static auto& devices = *new std::map<std::pair<cl_device_id, std::string>, StandInDevice>;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  auto& stand_in = devices[{device, variant}];
  stand_in.real = device;
  return {hand_out<cl_device_id>(&stand_in, nullptr),
          hand_out<cl_command_queue>(&stand_in, nullptr)};
}

void replay_on(Stream& stream, const Access& access, const std::string& name,
               const std::function<void()>& call_clblast) {
  Recording recorded{stream, name};
  recording = &recorded;
  call_clblast();

  std::vector<History*> writes(access.writes.begin(), access.writes.end());
  for (const auto& scratch : recorded.scratch) writes.push_back(history_of(scratch));
  for (const auto& launch : recorded.launches) {
    const auto& source = *launch.source;
    const auto kernel = stream.device().programs().kernel(
        source.manifest.at("source") + source.flags + launch.kernel,
        [&] { return stream.device().programs().get(source)->kernel(launch.kernel); });
    std::vector<RawArgument> arguments;
    for (const auto& argument : launch.arguments)
      arguments.push_back({argument.data(), argument.size()});
    stream.launch(*kernel, launch.range, arguments, {access.reads, writes});
  }
}

}  // namespace gpucompute::detail
