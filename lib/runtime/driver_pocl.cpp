#include <sys/statvfs.h>
#include <unistd.h>

#include "core/errors.hpp"
#include "core/file.hpp"
#include "core/text.hpp"
#include "runtime/driver.hpp"

namespace gpucompute::detail {
namespace fs = std::filesystem;
namespace {

bool has_own_cache() { return environment("POCL_KERNEL_CACHE") != "0"; }

/// As PoCL chooses it.
fs::path pocl_folder() {
  if (fs::path given = environment("POCL_CACHE_DIR"); !given.empty()) return given;
  fs::path caches = environment("XDG_CACHE_HOME");
  if (caches.empty())
    caches = environment("HOME").empty() ? "/tmp" : environment("HOME") + "/.cache";
  return caches / "pocl" / (has_own_cache() ? "kcache" : "uncached");
}

class PoclDriver : public Driver {
 public:
  bool compiles_at_launch() const override { return true; }

  // The specialised code is found again through PoCL's own cache, so that must be on.
  bool keeps_launched_code() const override {
    return has_own_cache() && environment("POCL_WORK_GROUP_SPECIALIZATION") != "0";
  }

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
