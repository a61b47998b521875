#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "opencl/opencl.hpp"

namespace gpucompute::detail {

/// With a number N after it, asks for few enough registers that N work-groups fit a compute unit at
/// once. To a driver that cannot, it is an unused macro.
constexpr std::string_view resident_groups_flag = "-DGPUCOMPUTE_RESIDENT_GROUPS=";

/// What one vendor's driver does beyond the standard. The base class is plain OpenCL.
class Driver {
 public:
  virtual ~Driver() = default;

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
  /// Whether a launch compiles more code, and whether a binary fetched afterwards includes it.
  virtual bool compiles_at_launch() const { return false; }
  virtual bool keeps_launched_code() const { return false; }
  /// Throws IoError if the driver could not write the files that it compiles and loads through.
  virtual void check_workspace() const {}
  /// Local memory that a kernel might get although the driver reports less, or 0. Probe it first.
  virtual std::uint64_t unreported_local_memory() const { return 0; }
  /// What the driver reports for a kernel that has no local variables.
  virtual std::uint64_t local_bytes_of_any_kernel() const { return 0; }
  /// 90 for compute capability 9.0, and 0 for other vendors.
  virtual int nvidia_architecture() const { return 0; }
  virtual std::string_view remedy_for_wrong_results() const {
    return "update the driver, or choose another platform";
  }
};

std::unique_ptr<Driver> make_nvidia_driver(const cl::Device& device);
std::unique_ptr<Driver> make_pocl_driver();

/// What keeps PoCL from using its own folder, or "".
std::string pocl_folder_problem();

}  // namespace gpucompute::detail
