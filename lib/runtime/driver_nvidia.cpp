// NVIDIA's OpenCL hands out PTX as a program's binary, which costs a second compile on every load.
// It also loads cubins, and the driver's own libcuda makes those, with no toolkit installed.

#include <mutex>
#include <optional>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "runtime/cuda_driver.hpp"
#include "runtime/driver.hpp"

namespace gpucompute::detail {
namespace {

constexpr cl_device_info capability_major = 0x4000;
constexpr cl_device_info capability_minor = 0x4001;


/// OpenCL C cannot target sm_90a, so kernels hide its instructions in PTX comments that start so.
constexpr std::string_view hopper_marker = "//@sm_90a ";

/// `target` is a CUjit_target.
std::optional<std::string> link(const CudaDriver& cuda, const std::string& ptx, std::uintptr_t target) {
  if (!cuda.push_context()) return std::nullopt;
  constexpr int ptx_input = 1;
  int target_option = 9;
  std::optional<std::string> cubin;
  void* state = nullptr;
  if (cuda.call("cuLinkCreate_v2", 1U, &target_option, &target, &state)) {
    char* bytes = nullptr;
    std::size_t size = 0;
    if (cuda.call("cuLinkAddData_v2", state, ptx_input, ptx.c_str(), ptx.size() + 1, "program", 0U, nullptr, nullptr) &&
        cuda.call("cuLinkComplete", state, &bytes, &size)) {
      cubin.emplace(bytes, size);
    }
    cuda.call("cuLinkDestroy", state);
  }
  cuda.pop_context();
  return cubin;
}

class NvidiaDriver : public Driver {
 public:
  explicit NvidiaDriver(cl_device_id device)
      : device_(device),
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
      std::call_once(cuda_started_, [&] { cuda_.emplace(device_); });
      if (auto cubin = link(*cuda_, ptx, target)) binaries.push_back(std::move(*cubin));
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
  cl_device_id device_;
  int architecture_;
  std::once_flag cuda_started_;  // Linking needs a CUDA context, which a run without misses never pays for.
  std::optional<CudaDriver> cuda_;
};

}  // namespace

std::unique_ptr<Driver> make_nvidia_driver(cl_device_id device) { return std::make_unique<NvidiaDriver>(device); }

}  // namespace gpucompute::detail
