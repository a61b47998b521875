// All that the library knows of vendors lies behind this. Other folders ask what a driver can do,
// and never whose it is.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "opencl/device_list.hpp"

namespace gpucompute::detail {

/// With a number N after it, asks for few enough registers that N work-groups fit a compute unit at
/// once. To a driver that cannot, it is an unused macro.
constexpr std::string_view resident_groups_flag = "-DGPUCOMPUTE_RESIDENT_GROUPS=";

/// What a kernel can multiply tiles with. The numbers are GENERATION in
/// kernels/gemm/tensor_cores/instructions.cl.
enum class MatrixInstructions { emulated = 0, mma_sync = 80, wgmma = 90 };

/// What OpenCL has no query for. The defaults are right for any driver.
struct Capabilities {
  /// The newest that the device has. It also runs the older ones.
  MatrixInstructions matrix_instructions = MatrixInstructions::emulated;
  /// Memory moves in sectors, and is cached in lines of several. 0 where that is not known.
  std::int64_t sector_bytes = 0, cache_line_bytes = 0;
  /// The cache that all compute units share, at its smallest in the device's family, or 0.
  std::int64_t shared_cache_bytes = 0;
  /// Whether a work-group may wait for one that has started before it.
  bool groups_may_wait = false;
  /// Whether kernels may hold the inline PTX of sm_80.
  bool has_ptx = false;
  /// Whether a kernel may write the tensor maps of Hopper's copy engine.
  bool writes_tensor_maps = false;
  /// Local memory that a kernel might get although the driver reports less, or 0. Probe it first.
  std::uint64_t unreported_local_memory = 0;
  /// What the driver reports for a kernel that has no local variables.
  std::uint64_t local_bytes_of_any_kernel = 0;
  /// Whether a kernel may take larger work-groups than the driver reports for it.
  bool understates_group_size = false;
  /// Whether a build that records parameters fails if a kernel has none.
  bool needs_a_parameter_to_record = false;
  /// Whether `resident_groups_flag` has an effect.
  bool limits_registers = false;
  /// Whether a launch compiles more code: once for each work-group size, and again if the grid has
  /// a side of `large_grid` items or more.
  bool compiles_at_launch = false;
  std::size_t large_grid = 0;
};

/// `resident_groups_flag` with its number, or nothing where it would have no effect.
inline std::string flag_for_resident_groups(const Capabilities& capabilities, std::int64_t groups) {
  if (groups == 0 || !capabilities.limits_registers) return {};
  return std::string(resident_groups_flag) + std::to_string(groups);
}

/// What one vendor's driver does beyond the standard. The base class is plain OpenCL.
class Driver {
 public:
  explicit Driver(const Capabilities& capabilities = {}) : capabilities_(capabilities) {}
  virtual ~Driver() = default;

  const Capabilities& capabilities() const { return capabilities_; }

  /// Runs `query`, which asks the driver for a program's binary.
  virtual std::string fetch_binary(const std::function<std::string()>& query) const {
    return query();
  }
  /// Forms of a freshly built binary that load faster or run better, best first.
  virtual std::vector<std::string> better_binaries(const std::string& /*binary*/,
                                                   const std::string& /*flags*/) {
    return {};
  }
  /// Whether those differ from the driver's own binary in more than the time that loading takes.
  virtual bool rewrites(const std::string& /*text*/, const std::string& /*flags*/) const {
    return false;
  }
  /// Whether a binary that is fetched after a launch includes the code compiled for that launch.
  virtual bool keeps_launched_code() const { return false; }
  /// Throws IoError if the driver could not write the files that it compiles and loads through.
  virtual void check_workspace() const {}
  virtual std::string_view remedy_for_wrong_results() const {
    return "update the driver, or choose another platform";
  }

 private:
  Capabilities capabilities_;
};

/// Throws Unsupported for a device that is listed as unusable.
std::unique_ptr<Driver> make_driver(const FoundDevice& device);

}  // namespace gpucompute::detail
