#include "api/context_state.hpp"
#include "core/file.hpp"
#include "fft/vkfft/engine.hpp"
#include "gemm/clblast/library.hpp"
#include "runtime/pinned.hpp"

namespace gpucompute {
using namespace detail;
namespace {

Program wrap(std::shared_ptr<CompiledProgram> compiled) {
  Program program;
  Internals::program(program) = std::move(compiled);
  return program;
}

/// Drivers crash on a module that is cut short.
void check_spirv(std::span<const std::uint32_t> module) {
  constexpr std::uint32_t magic = 0x07230203;
  constexpr std::uint32_t function_end = 56;
  constexpr std::size_t header_words = 5;
  if (module.size() <= header_words || module[0] != magic)
    fail("build_spirv: this is not a SPIR-V module, which starts with the word {:#010x}", magic);
  std::size_t at = header_words;
  std::uint32_t last_opcode = 0;
  for (; at < module.size() && module[at] >> 16 != 0; at += module[at] >> 16)
    last_opcode = module[at] & 0xFFFF;
  if (at != module.size() || last_opcode != function_end)
    fail("build_spirv: the module of {} words is cut short or damaged", module.size());
}

}  // namespace

std::string version() {
  return fmt::format("gpucompute {} (VkFFT {}, CLBlast {})", GPUCOMPUTE_VERSION, vkfft_version(),
                     clblast_version());
}

Context::Context(const ContextOptions& options)
    : state_(std::make_shared<ContextState>(Device::open(select_device(options), options.cache))) {}

Context Context::open(const DeviceInfo& device, const CacheOptions& cache) {
  return Internals::context(
      std::make_shared<ContextState>(Device::open(find_device(device), cache)));
}

const DeviceInfo& Context::device() const { return state_->device->info(); }

Program Context::build(std::string_view source, const BuildOptions& options) const {
  if (source.ends_with('\0')) source.remove_suffix(1);  // From the size of a character array.
  return wrap(device_of(*this).programs().get_user_program(
      {std::string(unnamed_source), std::string(source)}, options));
}

Program Context::build_file(const std::filesystem::path& file, const BuildOptions& options) const {
  return wrap(
      device_of(*this).programs().get_user_program({file.string(), read_file(file)}, options));
}

Program Context::build_spirv(std::span<const std::uint32_t> module) const {
  if (!device().has_spirv) {
    fail<Unsupported>(
        "build_spirv: {} on {} takes no SPIR-V; `cltool list-devices` shows which devices do",
        device().name, device().platform);
  }
  check_spirv(module);
  std::string bytes(reinterpret_cast<const char*>(module.data()), module.size_bytes());
  return wrap(device_of(*this).programs().get(
      plain_source("SPIR-V module", std::move(bytes), "", Origin::user_spirv)));
}

std::shared_ptr<void> Context::allocate_pinned(std::size_t count, DType dtype) const {
  if (count > std::numeric_limits<std::int64_t>::max() / size_of(dtype))
    fail("host_buffer: the size of {} {} values overflows", count, dtype);
  return detail::allocate_pinned(device_of(*this), count * size_of(dtype));
}

CacheStats Context::cache_stats() const { return device_of(*this).programs().stats(); }
MemoryStats Context::memory_stats() const { return device_of(*this).pool().stats(); }
void Context::release_pooled_memory() const { device_of(*this).pool().trim(); }

Kernel Program::kernel(std::string_view name) const {
  if (!program_) fail("kernel: this Program is empty; get one from Context::build");
  if (!program_->metadata.signatures.contains(std::string(name))) {
    std::vector<std::string> names;
    for (const auto& [known, signature] : program_->metadata.signatures) names.push_back(known);
    fail("kernel: {} has no kernel '{}'; its kernels are: {}", program_->name, name,
         fmt::join(names, ", "));
  }
  Kernel kernel;
  Internals::kernel(kernel) = program_->kernel(name);
  return kernel;
}

}  // namespace gpucompute
