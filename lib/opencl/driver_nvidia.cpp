// NVIDIA's OpenCL hands out PTX as a program's binary, which costs a second compile on every load.
// It also loads cubins, and the driver ships the assembler that makes those, so no toolkit is
// needed.
#include <cstdlib>
#include <optional>

#include "core/errors.hpp"
#include "core/shared_library.hpp"
#include "core/text.hpp"
#include "opencl/ptx.hpp"
#include "opencl/vendors.hpp"

namespace gpucompute::detail {
namespace {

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

/// The CUDA programming guide's limit per block, less the 1 KiB that OpenCL's own use rounds to.
std::uint64_t real_local_memory(int architecture) {
  switch (architecture) {
    case 70: return 95 << 10;
    case 75: return 63 << 10;
    case 80:
    case 87: return 162 << 10;
    case 90:
    case 100: return 226 << 10;
    default: return architecture > 80 ? 98 << 10 : 0;
  }
}

/// The driver reports the L1 caches in its place. Before Ada, a GeForce has too little to matter.
std::int64_t l2_cache_bytes(int architecture) {
  if (architecture == 90 || architecture == 100) return 50 << 20;
  return architecture == 80 || architecture == 89 || architecture == 120 ? 24 << 20 : 0;
}

MatrixInstructions matrix_instructions(int architecture) {
  if (architecture == 90) return MatrixInstructions::wgmma;  // Later chips dropped it.
  return architecture >= 80 ? MatrixInstructions::mma_sync : MatrixInstructions::emulated;
}

class NvidiaDriver : public Driver {
 public:
  NvidiaDriver(int architecture, long release)
      : Driver({.matrix_instructions = matrix_instructions(architecture),
                .sector_bytes = 32,
                .cache_line_bytes = 128,
                .shared_cache_bytes = l2_cache_bytes(architecture),
                .groups_may_wait = architecture >= 80,
                .has_ptx = architecture >= 80,
                // Some older assemblers take a map's strides in other units.
                .writes_tensor_maps = architecture == 90 && release >= 570,
                .unreported_local_memory = real_local_memory(architecture),
                .local_bytes_of_any_kernel = 1,
                .understates_group_size = true,  // It reports 256 for every kernel.
                .needs_a_parameter_to_record = true,
                .limits_registers = true}),
        architecture_(architecture) {}

  std::vector<std::string> better_binaries(const std::string& binary,
                                           const std::string& flags) override {
    const std::string original = binary.substr(0, binary.find('\0'));
    auto ptx = rewrite_ptx(original, architecture_, flags);
    std::vector<std::string> binaries;
    // These flags are for the driver's own run of the assembler, and ours would not hear of them.
    const bool has_assembler_flags =
        contains(flags, "-cl-nv-") || contains(flags, "-cl-opt-disable");
    // The driver crashes on a cubin that calls printf.
    if (!has_assembler_flags && !contains(original, "vprintf")) {
      if (auto cubin = assemble(ptx, ptx_target(architecture_)))
        binaries.push_back(std::move(*cubin));
    }
    if (rewrites(original, flags)) binaries.push_back(std::move(ptx));
    return binaries;
  }

  bool rewrites(const std::string& text, const std::string& flags) const override {
    return asks_for_ptx_edits(text, flags);
  }

 private:
  int architecture_;
};

}  // namespace

std::unique_ptr<Driver> make_nvidia_driver(const cl::Device& device) {
  return std::make_unique<NvidiaDriver>(
      static_cast<int>(10 * query<CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV>(device) +
                       query<CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV>(device)),
      std::strtol(query<CL_DRIVER_VERSION>(device).c_str(), nullptr, 10));
}

}  // namespace gpucompute::detail
