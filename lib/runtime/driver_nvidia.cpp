// NVIDIA's OpenCL hands out PTX as a program's binary, which costs a second compile on every load.
// It also loads cubins, and the driver's own libcuda makes those, with no toolkit installed.
#include <dlfcn.h>

#include <array>
#include <mutex>
#include <optional>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "runtime/driver.hpp"

namespace gpucompute::detail {
namespace {

constexpr cl_device_info capability_major = 0x4000;
constexpr cl_device_info capability_minor = 0x4001;
constexpr cl_device_info device_uuid = 0x106A;
using Uuid = std::array<char, 16>;

/// OpenCL C cannot target sm_90a, so kernels hide its instructions in PTX comments that start so.
constexpr std::string_view hopper_marker = "//@sm_90a ";

class CudaLinker {
 public:
  explicit CudaLinker(const Uuid& wanted) : library_(::dlopen("libcuda.so.1", RTLD_NOW)) {
    if (!call("cuInit", 0U)) return;
    for (int ordinal = 0; call("cuDeviceGet", &device_, ordinal); ++ordinal) {
      Uuid uuid{};
      if (call("cuDeviceGetUuid_v2", &uuid, device_) && uuid == wanted) {
        call("cuDevicePrimaryCtxRetain", &context_, device_);
        return;
      }
    }
  }
  CudaLinker(const CudaLinker&) = delete;
  CudaLinker& operator=(const CudaLinker&) = delete;
  ~CudaLinker() {
    if (context_ != nullptr) call("cuDevicePrimaryCtxRelease_v2", device_);
  }

  /// `target` is a CUjit_target.
  std::optional<std::string> link(const std::string& ptx, std::uintptr_t target) const {
    if (context_ == nullptr || !call("cuCtxPushCurrent_v2", context_)) return std::nullopt;
    constexpr int ptx_input = 1;
    int target_option = 9;
    std::optional<std::string> cubin;
    void* state = nullptr;
    if (call("cuLinkCreate_v2", 1U, &target_option, &target, &state)) {
      char* bytes = nullptr;
      std::size_t size = 0;
      if (call("cuLinkAddData_v2", state, ptx_input, ptx.c_str(), ptx.size() + 1, "program", 0U, nullptr, nullptr) &&
          call("cuLinkComplete", state, &bytes, &size)) {
        cubin.emplace(bytes, size);
      }
      call("cuLinkDestroy", state);
    }
    void* popped = nullptr;
    call("cuCtxPopCurrent_v2", &popped);
    return cubin;
  }

 private:
  template <class... Args>
  bool call(const char* name, Args... args) const {
    void* function = library_ != nullptr ? ::dlsym(library_, name) : nullptr;
    return function != nullptr && reinterpret_cast<int (*)(Args...)>(function)(args...) == 0;
  }

  void* library_;
  int device_ = 0;
  void* context_ = nullptr;
};

class NvidiaDriver : public Driver {
 public:
  explicit NvidiaDriver(cl_device_id device)
      : uuid_(device_property<Uuid>(device, device_uuid)),
        architecture_(static_cast<int>(10 * device_property<cl_uint>(device, capability_major) +
                                       device_property<cl_uint>(device, capability_minor))) {}

  std::vector<std::string> better_binaries(const std::string& binary, const std::string& flags) override {
    std::string ptx = binary.substr(0, binary.find('\0'));
    const bool is_rewritten = contains(ptx, hopper_marker);
    auto target = static_cast<std::uintptr_t>(architecture_);
    if (architecture_ >= 90) {
      // Only the chip-specific target lets the linker place more than 48 KiB of local memory.
      ptx = replace_all(replace_all(ptx, hopper_marker, ""), fmt::format(".target sm_{},", architecture_),
                        fmt::format(".target sm_{}a,", architecture_));
      target += 0x10000;
    }
    std::vector<std::string> binaries;
    // These flags are for the assembler, and the linker would not hear of them.
    if (!contains(flags, "-cl-nv-") && !contains(flags, "-cl-opt-disable")) {
      std::call_once(linker_started_, [&] { linker_.emplace(uuid_); });
      if (auto cubin = linker_->link(ptx, target)) binaries.push_back(std::move(*cubin));
    }
    if (is_rewritten) binaries.push_back(std::move(ptx));
    return binaries;
  }

  std::uint64_t unreported_local_memory() const override {
    // The CUDA programming guide's limit per block, less the 1 KiB that OpenCL's own use rounds to.
    switch (architecture_) {
      case 70: return 95 << 10;
      case 75: return 63 << 10;
      case 80:
      case 87: return 162 << 10;
      case 90:
      case 100: return 226 << 10;
      default: return architecture_ > 80 ? 98 << 10 : 0;
    }
  }

  int nvidia_architecture() const override { return architecture_; }

 private:
  Uuid uuid_;
  int architecture_;
  std::once_flag linker_started_;  // It needs a CUDA context, which a run without misses never pays for.
  std::optional<CudaLinker> linker_;
};

}  // namespace

std::unique_ptr<Driver> make_nvidia_driver(cl_device_id device) { return std::make_unique<NvidiaDriver>(device); }

}  // namespace gpucompute::detail
