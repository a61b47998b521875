#include "opencl/device_list.hpp"

#include <pthread.h>

#include <algorithm>
#include <tuple>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "opencl/vendors.hpp"

namespace gpucompute {
namespace detail {
namespace {

constexpr cl_device_info il_version = 0x105B;  // CL_DEVICE_IL_VERSION, from OpenCL 2.1.

// A loader with no driver and a driver with no device say so with one error or another.
std::vector<cl::Platform> platforms() {
  // Khronos's loader, which CUDA ships, cuts this list apart where it lies. A child process would
  // then find only the first driver. Mending it in place is safe from other threads, as setenv is
  // not.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  char* const drivers = std::getenv("OCL_ICD_FILENAMES");
  const std::string whole = drivers != nullptr ? drivers : "";
  std::vector<cl::Platform> found;
  const auto status = cl::Platform::get(&found);
  if (drivers != nullptr && whole != drivers) std::ranges::copy(whole, drivers);
  return status == CL_SUCCESS ? found : std::vector<cl::Platform>();
}

std::vector<cl::Device> devices_of(const cl::Platform& platform) {
  std::vector<cl::Device> found;
  return platform.getDevices(CL_DEVICE_TYPE_ALL, &found) == CL_SUCCESS ? found
                                                                       : std::vector<cl::Device>();
}

bool takes_spirv(const cl::Device& device) {
  std::string languages;  // A driver older than OpenCL 2.1 does not know the question.
  return device.getInfo(il_version, &languages) == CL_SUCCESS && contains(languages, "SPIR-V");
}

bool same_model(const DeviceInfo& a, const DeviceInfo& b) {
  return a.name == b.name && a.platform == b.platform && a.driver_version == b.driver_version;
}

auto rank(const FoundDevice& device) {
  const auto type = device.info.type;
  const bool integrated = device.info.unusable_because.empty() &&
                          query<CL_DEVICE_HOST_UNIFIED_MEMORY>(device.handle) != 0;
  return std::tuple(!device.info.unusable_because.empty(), type == DeviceType::cpu,
                    is_pocl(device.info), type != DeviceType::gpu, integrated);
}

/// `version` is as "OpenCL 1.1 Mesa 22.3.6" or "OpenCL C 1.1".
std::string why_too_old(const std::string& version) {
  const auto number =
      version.substr(std::min(version.find_first_of("0123456789"), version.size()), 3);
  if (number != "1.0" && number != "1.1") return "";
  return fmt::format("it has OpenCL {}, and the library needs 1.2", number);
}

std::string unusable_because(const cl::Device& device) {
  if (auto why = why_too_old(query<CL_DEVICE_VERSION>(device)); !why.empty()) return why;
  // OpenCL 1.0 does not know this question.
  if (auto why = why_too_old(query<CL_DEVICE_OPENCL_C_VERSION>(device)); !why.empty()) return why;
  if (query<CL_DEVICE_AVAILABLE>(device) == CL_FALSE)
    return "its driver reports it as not available";
  if (query<CL_DEVICE_COMPILER_AVAILABLE>(device) == CL_FALSE) return "its driver has no compiler";
  return query<CL_DEVICE_ENDIAN_LITTLE>(device) != CL_FALSE ? "" : "it is big-endian";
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

/// A broken driver must not keep a good one beside it from being used.
DeviceInfo describe_or_excuse(const cl::Platform& platform, const cl::Device& device) {
  try {
    auto info = describe_device(device);
    if (info.unusable_because.empty()) query<CL_DEVICE_HOST_UNIFIED_MEMORY>(device);  // For `rank`.
    return info;
  } catch (const Error& error) {
    DeviceInfo info{};
    info.name = without_padding(device.getInfo<CL_DEVICE_NAME>());
    info.platform = without_padding(platform.getInfo<CL_PLATFORM_NAME>());
    info.type = DeviceType::accelerator;
    info.unusable_because = error.what();
    return info;
  }
}

std::vector<FoundDevice> enumerate() {
  watch_for_forks();
  const RoomyThreadStacks stacks;
  std::vector<FoundDevice> devices;
  for (const auto& platform : platforms()) {
    for (const auto& handle : devices_of(platform)) {
      // A driver that is registered twice lists its devices twice.
      if (std::ranges::find(devices, handle, &FoundDevice::handle) != devices.end()) continue;
      auto info = describe_or_excuse(platform, handle);
      for (const auto& earlier : devices) info.ordinal += same_model(earlier.info, info) ? 1 : 0;
      devices.push_back({handle, std::move(info)});
    }
  }
  std::ranges::stable_sort(devices, {}, rank);
  return devices;
}

/// "" unless PoCL is installed, offers nothing, and has a reason that we can see.
std::string why_pocl_offers_no_device() {
  const auto is_empty_pocl = [](const cl::Platform& platform) {
    return query<CL_PLATFORM_NAME>(platform) == pocl_platform && devices_of(platform).empty();
  };
  return std::ranges::any_of(platforms(), is_empty_pocl) ? pocl_folder_problem() : "";
}

[[noreturn]] void fail_to_find(std::string_view wanted) {
  std::vector<std::string> names;
  for (const auto& [handle, info] : all_devices()) {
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

DeviceInfo describe_device(const cl::Device& device) {
  const auto type = query<CL_DEVICE_TYPE>(device);
  const auto extensions = query<CL_DEVICE_EXTENSIONS>(device);
  auto kind = DeviceType::accelerator;
  if ((type & CL_DEVICE_TYPE_CPU) != 0) kind = DeviceType::cpu;
  if ((type & CL_DEVICE_TYPE_GPU) != 0) kind = DeviceType::gpu;
  return {
      .name = std::string(trim(query<CL_DEVICE_NAME>(device))),
      .platform = query<CL_PLATFORM_NAME>(platform_of(device)),
      .vendor = query<CL_DEVICE_VENDOR>(device),
      .driver_version = query<CL_DRIVER_VERSION>(device),
      .type = kind,
      .compute_units = static_cast<int>(query<CL_DEVICE_MAX_COMPUTE_UNITS>(device)),
      .memory_bytes = query<CL_DEVICE_GLOBAL_MEM_SIZE>(device),
      .max_allocation_bytes = query<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(device),
      .local_memory_bytes = query<CL_DEVICE_LOCAL_MEM_SIZE>(device),
      .has_f16 = contains(extensions, "cl_khr_fp16"),
      .has_f64 = contains(extensions, "cl_khr_fp64"),
      .has_spirv = takes_spirv(device),
      .unusable_because = unusable_because(device),
  };
}

std::string why_there_is_no_device() {
  if (auto problem = why_pocl_offers_no_device(); !problem.empty()) return problem;
  return fmt::format(
      "no OpenCL driver {}; install your GPU vendor's (nvidia-opencl-icd, intel-opencl-icd or "
      "mesa-opencl-icd), or pocl-opencl-icd to run on the CPU",
      platforms().empty() ? "is installed" : "offers a device");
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
  refuse_forked_child();  // Even copying the handle calls the driver.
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
