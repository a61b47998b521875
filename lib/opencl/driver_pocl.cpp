#include <dlfcn.h>
#include <link.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <mutex>

#include "core/errors.hpp"
#include "core/file.hpp"
#include "core/imports.hpp"
#include "core/text.hpp"
#include "opencl/vendors.hpp"

namespace gpucompute::detail {
namespace fs = std::filesystem;
namespace {

bool has_own_cache() { return environment("POCL_KERNEL_CACHE") != "0"; }

bool specialises() { return environment("POCL_WORK_GROUP_SPECIALIZATION") != "0"; }

/// As PoCL chooses it.
fs::path pocl_folder() {
  if (fs::path given = environment("POCL_CACHE_DIR"); !given.empty()) return given;
  fs::path caches = environment("XDG_CACHE_HOME");
  if (caches.empty())
    caches = environment("HOME").empty() ? "/tmp" : environment("HOME") + "/.cache";
  return caches / "pocl" / (has_own_cache() ? "kcache" : "uncached");
}

// Asked for a binary, PoCL first compiles a generic version of every kernel in the program, which
// can take ten times as long as the build. No launch ever runs one: each takes a version for its
// own work-group size, made from the bitcode that the binary also holds. OpenCL has no way to
// decline that work, so PoCL's CPU module is made to compile through this function, which skips it
// during our queries alone. The signature is the same from PoCL 1.8 to 7.1.
void* (*pocl_compile_kernel)(void* command, int retain, int specialise) = nullptr;
thread_local bool skips_generic_code = false;

void* compile_kernel(void* command, int retain, int specialise) {
  if (skips_generic_code && specialise == 0) return command;  // Only tested against null.
  return pocl_compile_kernel(command, retain, specialise);
}

/// A PoCL that is built another way keeps compiling the generic versions.
void redirect_pocl() {
  constexpr const char* import = "pocl_check_kernel_dlhandle_cache";
  void* cpu_module = ::dlopen("libpocl-devices-basic.so", RTLD_LAZY | RTLD_NOLOAD);
  const link_map* loaded = nullptr;
  if (cpu_module == nullptr || ::dlinfo(cpu_module, RTLD_DI_LINKMAP, &loaded) != 0) return;
  pocl_compile_kernel =
      reinterpret_cast<decltype(pocl_compile_kernel)>(::dlsym(cpu_module, import));
  redirect_imports(loaded->l_ld, {{import, reinterpret_cast<void*>(compile_kernel)}});
}

class PoclDriver : public Driver {
 public:
  PoclDriver() : Driver({.compiles_at_launch = true, .large_grid = 65535}) {
    static std::once_flag once;
    std::call_once(once, redirect_pocl);
  }

  std::string fetch_binary(const std::function<std::string()>& query) const override {
    skips_generic_code = specialises();
    auto binary = query();
    skips_generic_code = false;
    return binary;
  }

  // The specialised code is found again through PoCL's own cache, so that must be on.
  bool keeps_launched_code() const override { return has_own_cache() && specialises(); }

  // PoCL takes a failed write for an error in the source, or aborts.
  void check_workspace() const override {
    if (const auto problem = pocl_folder_problem(); !problem.empty()) throw IoError(problem);
  }

  std::string_view remedy_for_wrong_results() const override {
    return "PoCL 7 miscompiles some kernels; set POCL_WORK_GROUP_METHOD=cbs in the environment";
  }
};

}  // namespace

std::string pocl_folder_problem() {
  static const auto& folder = *new fs::path(pocl_folder());  // PoCL too looks only once.
  constexpr std::uint64_t room_for_a_compile = 4 << 20;
  try {
    std::error_code error;
    fs::create_directories(folder, error);
    if (error) throw IoError(error.message());
    AtomicFile(folder / "probe").append("A write also meets quotas.");
    struct statvfs disk {};
    // A file system with no blocks at all is one that does not count them.
    if (::statvfs(folder.c_str(), &disk) == 0 && disk.f_blocks != 0) {
      const auto free_bytes = (::geteuid() == 0 ? disk.f_bfree : disk.f_bavail) * disk.f_frsize;
      if (free_bytes < room_for_a_compile)
        fail<IoError>("only {} is free", format_bytes(free_bytes));
    }
    return "";
  } catch (const IoError& cause) {
    return fmt::format(
        "PoCL cannot work without writing to its own folder {} ({}); set POCL_CACHE_DIR to a "
        "writable folder with room in it",
        folder.string(), cause.what());
  }
}

std::unique_ptr<Driver> make_pocl_driver() { return std::make_unique<PoclDriver>(); }

}  // namespace gpucompute::detail
