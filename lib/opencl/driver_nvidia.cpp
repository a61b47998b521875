// NVIDIA's OpenCL hands out PTX as a program's binary, which costs a second compile on every load.
// It also loads cubins, and the driver ships the assembler that makes those, so no toolkit is
// needed.
#include <optional>

#include "core/errors.hpp"
#include "core/shared_library.hpp"
#include "core/text.hpp"

#include "opencl/driver.hpp"

namespace gpucompute::detail {
namespace {

/// OpenCL C cannot target sm_90a, so kernels hide its instructions in PTX comments that start so.
constexpr std::string_view hopper_marker = "//@sm_90a ";

/// Through NVIDIA's PTX Compiler API. CUDA's linker would do too, but its code is up to 20% slower.
std::optional<std::string> assemble(const std::string& ptx, const std::string& target) {
  static const SharedLibrary library({"libnvidia-ptxjitcompiler.so.1"});
  void* compiler = nullptr;
  if (!library.succeeds("nvPTXCompilerCreate", &compiler, ptx.size(), ptx.c_str()))
    return std::nullopt;
  const auto option = "--gpu-name=" + target;
  const std::array options{option.c_str()};
  std::optional<std::string> cubin;
  std::size_t size = 0;
  if (library.succeeds("nvPTXCompilerCompile", compiler, 1, options.data()) &&
      library.succeeds("nvPTXCompilerGetCompiledProgramSize", compiler, &size) &&
      !library.succeeds("nvPTXCompilerGetCompiledProgram", compiler,
                        cubin.emplace(size, '\0').data())) {
    cubin.reset();
  }
  library.succeeds("nvPTXCompilerDestroy", &compiler);
  return cubin;
}

class NvidiaDriver : public Driver {
 public:
  explicit NvidiaDriver(const cl::Device& device)
      : architecture_(static_cast<int>(10 * query<CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV>(device) +
                                       query<CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV>(device))) {}

  std::vector<std::string> better_binaries(const std::string& binary,
                                           const std::string& flags) override {
    std::string ptx = binary.substr(0, binary.find('\0'));
    const bool is_rewritten = rewrites(ptx, flags);
    const auto plain_target = fmt::format("sm_{}", architecture_);
    // Only the chip-specific target lets this assembler place more than 48 KiB of local memory.
    const auto target = architecture_ >= 90 ? plain_target + "a" : plain_target;
    ptx = replace_all(replace_all(ptx, hopper_marker, ""), ".target " + plain_target + ",",
                      ".target " + target + ",");
    if (const auto at = flags.find(resident_groups_flag); at != std::string::npos) {
      ptx = replace_all(ptx, ".reqntid",
                        fmt::format(".minnctapersm {}\n.reqntid",
                                    std::atoi(&flags[at + resident_groups_flag.size()])));
    }
    std::vector<std::string> binaries;
    // These flags are for the driver's own run of the assembler, and ours would not hear of them.
    if (!contains(flags, "-cl-nv-") && !contains(flags, "-cl-opt-disable")) {
      if (auto cubin = assemble(ptx, target)) binaries.push_back(std::move(*cubin));
    }
    if (is_rewritten) binaries.push_back(std::move(ptx));
    return binaries;
  }

  bool rewrites(const std::string& text, const std::string& flags) const override {
    return contains(text, hopper_marker) || contains(flags, resident_groups_flag);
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

  std::uint64_t local_bytes_of_any_kernel() const override { return 1; }
  int nvidia_architecture() const override { return architecture_; }

 private:
  int architecture_;
};

}  // namespace

std::unique_ptr<Driver> make_nvidia_driver(const cl::Device& device) {
  return std::make_unique<NvidiaDriver>(device);
}

}  // namespace gpucompute::detail
