#include "opencl/device_list.hpp"

#include <pthread.h>

#include <algorithm>
#include <tuple>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "opencl/driver.hpp"

namespace gpucompute {
namespace detail {
namespace {

constexpr cl_device_info il_version = 0x105B;  // CL_DEVICE_IL_VERSION, from OpenCL 2.1.
constexpr std::string_view pocl_platform = "Portable Computing Language";

/// Calls clGetPlatformIDs or clGetDeviceIDs. Their errors all mean "there are none".
template <class Id, class Get, class... Args>
std::vector<Id> ids(Get get, Args... args) {
  cl_uint count = 0;
  if (get(args..., 0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<Id> found(count);
  if (get(args..., count, found.data(), nullptr) != CL_SUCCESS) return {};
  return found;
}

bool same_model(const DeviceInfo& a, const DeviceInfo& b) {
  return a.name == b.name && a.platform == b.platform && a.driver_version == b.driver_version;
}

auto rank(const FoundDevice& device) {
  const auto type = device.info.type;
  const bool integrated = device_property<cl_bool>(device.id, CL_DEVICE_HOST_UNIFIED_MEMORY) != 0;
  return std::tuple(!device.info.unusable_because.empty(), type == DeviceType::cpu,
                    is_pocl(device.info), type != DeviceType::gpu, integrated);
}

std::string unusable_because(cl_device_id device) {
  const auto text = [&](cl_device_info name) { return device_property<std::string>(device, name); };
  for (const auto& version : {text(CL_DEVICE_VERSION), text(CL_DEVICE_OPENCL_C_VERSION)}) {
    // "OpenCL 1.1 Mesa 22.3.6", or "OpenCL C 1.1".
    const auto number =
        version.substr(std::min(version.find_first_of("0123456789"), version.size()), 3);
    if (number == "1.0" || number == "1.1")
      return fmt::format("it has OpenCL {}, and the library needs 1.2", number);
  }
  const auto is = [&](cl_device_info name) { return device_property<cl_bool>(device, name) != 0; };
  if (!is(CL_DEVICE_AVAILABLE)) return "its driver reports it as not available";
  if (!is(CL_DEVICE_COMPILER_AVAILABLE)) return "its driver has no compiler";
  return is(CL_DEVICE_ENDIAN_LITTLE) ? "" : "it is big-endian";
}

/// A CPU driver keeps a work-group's private memory on the stack of one of its threads, which it
/// starts when it is first asked for devices. By default such a stack is as small as `ulimit -s`,
/// and 2 MiB if that is unlimited.
class RoomyThreadStacks {
 public:
  RoomyThreadStacks() : previous_(swap_in(0)) {
    swap_in(std::max<std::size_t>(previous_, 16 << 20));
  }
  RoomyThreadStacks(const RoomyThreadStacks&) = delete;
  RoomyThreadStacks& operator=(const RoomyThreadStacks&) = delete;
  ~RoomyThreadStacks() { swap_in(previous_); }

 private:
  /// Returns the default so far. 0 leaves it as it is.
  static std::size_t swap_in(std::size_t bytes) {
    pthread_attr_t attributes;
    std::size_t previous = 0;
    ::pthread_getattr_default_np(&attributes);
    ::pthread_attr_getstacksize(&attributes, &previous);
    if (::pthread_attr_setstacksize(&attributes, bytes) == 0)
      ::pthread_setattr_default_np(&attributes);
    ::pthread_attr_destroy(&attributes);
    return previous;
  }

  std::size_t previous_;
};

std::vector<FoundDevice> enumerate() {
  watch_for_forks();
  const RoomyThreadStacks stacks;
  std::vector<FoundDevice> devices;
  for (cl_platform_id platform : ids<cl_platform_id>(clGetPlatformIDs)) {
    for (cl_device_id id :
         ids<cl_device_id>(clGetDeviceIDs, platform, cl_device_type{CL_DEVICE_TYPE_ALL})) {
      // A driver that is registered twice lists its devices twice.
      if (std::ranges::find(devices, id, &FoundDevice::id) != devices.end()) continue;
      auto info = describe_device(id);
      for (const auto& earlier : devices) info.ordinal += same_model(earlier.info, info) ? 1 : 0;
      devices.push_back({id, std::move(info)});
    }
  }
  std::ranges::stable_sort(devices, {}, rank);
  return devices;
}

/// "" unless PoCL is installed, offers nothing, and has a reason that we can see.
std::string why_pocl_offers_no_device() {
  const auto is_empty_pocl = [](cl_platform_id platform) {
    return query<std::string>(clGetPlatformInfo, platform, cl_platform_info{CL_PLATFORM_NAME}) ==
               pocl_platform &&
           ids<cl_device_id>(clGetDeviceIDs, platform, cl_device_type{CL_DEVICE_TYPE_ALL}).empty();
  };
  return std::ranges::any_of(ids<cl_platform_id>(clGetPlatformIDs), is_empty_pocl)
             ? pocl_folder_problem()
             : "";
}

[[noreturn]] void fail_to_find(std::string_view wanted) {
  std::vector<std::string> names;
  for (const auto& [id, info] : all_devices()) {
    names.push_back(
        fmt::format("'{}' ({}, platform '{}'{}{})", info.name, to_string(info.type), info.platform,
                    info.unusable_because.empty() ? "" : ", unusable: ", info.unusable_because));
  }
  if (names.empty()) throw DeviceNotFound(why_there_is_no_device());
  const auto hidden = why_pocl_offers_no_device();
  fail<DeviceNotFound>("no {}device matches {}; the devices are {}{}{}",
                       all_devices().back().info.unusable_because.empty() ? "" : "usable ", wanted,
                       fmt::join(names, ", "), hidden.empty() ? "" : ". ", hidden);
}

std::string or_environment(const std::string& given, const char* variable) {
  return lowercase(trim(given.empty() ? environment(variable) : given));
}

std::optional<DeviceType> wanted_type(const ContextOptions& options) {
  const auto name = or_environment("", "GPUCOMPUTE_DEVICE_TYPE");
  if (options.type || name.empty()) return options.type;
  for (const auto type : {DeviceType::gpu, DeviceType::cpu, DeviceType::accelerator}) {
    if (to_string(type) == name) return type;
  }
  fail("GPUCOMPUTE_DEVICE_TYPE: '{}' is not one of gpu, cpu, accelerator", name);
}

std::int64_t wanted_index(const ContextOptions& options) {
  const auto text = or_environment("", "GPUCOMPUTE_DEVICE_INDEX");
  if (options.index != 0 || text.empty()) return options.index;
  const auto index = parse_integer(text);
  if (!index) fail("GPUCOMPUTE_DEVICE_INDEX: '{}' is not a whole number", text);
  return *index;
}

}  // namespace

const std::vector<FoundDevice>& all_devices() {
  // Once only: some drivers crash when two threads make their first call together.
  static const auto& devices = *new std::vector(enumerate());
  return devices;
}

DeviceInfo describe_device(cl_device_id device) {
  const auto text = [&](cl_device_info name) { return device_property<std::string>(device, name); };
  const auto type = device_property<cl_device_type>(device, CL_DEVICE_TYPE);
  const auto extensions = text(CL_DEVICE_EXTENSIONS);
  auto kind = DeviceType::accelerator;
  if ((type & CL_DEVICE_TYPE_CPU) != 0) kind = DeviceType::cpu;
  if ((type & CL_DEVICE_TYPE_GPU) != 0) kind = DeviceType::gpu;
  return {
      .name = std::string(trim(text(CL_DEVICE_NAME))),
      .platform = query<std::string>(clGetPlatformInfo,
                                     device_property<cl_platform_id>(device, CL_DEVICE_PLATFORM),
                                     cl_platform_info{CL_PLATFORM_NAME}),
      .vendor = text(CL_DEVICE_VENDOR),
      .driver_version = text(CL_DRIVER_VERSION),
      .type = kind,
      .compute_units =
          static_cast<int>(device_property<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS)),
      .memory_bytes = device_property<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE),
      .max_allocation_bytes = device_property<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
      .local_memory_bytes = device_property<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE),
      .has_f16 = contains(extensions, "cl_khr_fp16"),
      .has_f64 = contains(extensions, "cl_khr_fp64"),
      .has_spirv = contains(text(il_version), "SPIR-V"),
      .unusable_because = unusable_because(device),
  };
}

bool is_pocl(const DeviceInfo& info) { return info.platform == pocl_platform; }

std::string why_there_is_no_device() {
  if (auto problem = why_pocl_offers_no_device(); !problem.empty()) return problem;
  return fmt::format(
      "no OpenCL driver {}; install your GPU vendor's (nvidia-opencl-icd, intel-opencl-icd or "
      "mesa-opencl-icd), or pocl-opencl-icd to run on the CPU",
      ids<cl_platform_id>(clGetPlatformIDs).empty() ? "is installed" : "offers a device");
}

FoundDevice select_device(const ContextOptions& options) {
  const auto matches = matching_devices(options);
  const auto index = wanted_index(options);
  if (index < 0 || index >= std::ssize(matches)) {
    fail_to_find(
        fmt::format("index {}, as the matches are numbered 0 to {}", index, matches.size() - 1));
  }
  return find_device(matches[static_cast<std::size_t>(index)]);
}

FoundDevice find_device(const DeviceInfo& info) {
  for (const auto& device : all_devices()) {
    if (same_model(device.info, info) && device.info.ordinal == info.ordinal) return device;
  }
  fail_to_find(fmt::format("'{}' on platform '{}'", info.name, info.platform));
}

}  // namespace detail

std::vector<DeviceInfo> list_devices() {
  std::vector<DeviceInfo> devices;
  for (const auto& device : detail::all_devices()) devices.push_back(device.info);
  return devices;
}

std::vector<DeviceInfo> matching_devices(const ContextOptions& options) {
  using namespace detail;
  const auto platform = or_environment(options.platform, "GPUCOMPUTE_PLATFORM");
  const auto name = or_environment(options.device, "GPUCOMPUTE_DEVICE");
  const auto type = wanted_type(options);
  auto devices = list_devices();
  std::erase_if(devices, [&](const DeviceInfo& info) {
    const bool on_platform =
        contains(lowercase(info.platform), platform) || (is_pocl(info) && platform == "pocl");
    return !info.unusable_because.empty() || !on_platform ||
           !contains(lowercase(info.name), name) || (type && info.type != *type);
  });
  if (devices.empty()) {
    std::vector<std::string> wanted;
    if (!platform.empty()) wanted.push_back(fmt::format("platform '{}'", platform));
    if (!name.empty()) wanted.push_back(fmt::format("device '{}'", name));
    if (type) wanted.push_back("type " + to_string(*type));
    fail_to_find(wanted.empty() ? "the defaults" : fmt::format("{}", fmt::join(wanted, " and ")));
  }
  return devices;
}

std::string to_string(DeviceType type) {
  if (type == DeviceType::gpu) return "gpu";
  return type == DeviceType::cpu ? "cpu" : "accelerator";
}

}  // namespace gpucompute
