#pragma once

#include <array>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <span>

#include "opencl/driver.hpp"
#include "program/signature.hpp"
#include "program/source.hpp"

namespace gpucompute::detail {

using WorkSize = std::array<std::size_t, 3>;

struct Range {
  WorkSize global = {1, 1, 1};
  WorkSize local = {1, 1, 1};
  cl_uint rank = 3;
};

/// `groups` work-groups of `group_size` items each, in one dimension.
inline Range linear_range(std::int64_t groups, std::int64_t group_size) {
  return {{static_cast<std::size_t>(groups * group_size), 1, 1},
          {static_cast<std::size_t>(group_size), 1, 1},
          1};
}

/// What clSetKernelArg takes.
struct RawArgument {
  const void* data;
  std::size_t size;
};

template <class T>
RawArgument raw(const T& value) {
  return {&value, sizeof value};
}

/// The part of a clEnqueue call that orders it.
struct Ordering {
  cl_uint wait_count;
  const cl_event* waits;
  cl_event* done;
};

struct KernelLimits {
  WorkSize required_group;  // Zeros if there is none.
  std::size_t max_group;
  std::uint64_t local_bytes, private_bytes;
};

struct CompiledProgram;

class CompiledKernel {
 public:
  CompiledKernel(CompiledProgram& program, std::string name);

  CompiledProgram& program() const { return program_; }
  const std::string& name() const { return name_; }

  const KernelLimits& limits() const { return limits_; }

  cl_int enqueue(cl_command_queue queue, const Range& range, std::span<const RawArgument> arguments,
                 const Ordering& ordering);
  /// Whether no earlier call gave a range that the driver would run with the same code. Throws
  /// IoError if the driver would have nowhere to put the new code.
  bool is_new_specialisation(const Range& range, const Driver& driver);
  /// See widening.hpp. True if the source has not been kept.
  bool may_widen_pointers() const;
  /// Keeps what `build` gives the first time, which may be null.
  template <class Build>
  std::shared_ptr<CompiledKernel> with_offsets(const Build& build) {
    const std::scoped_lock lock(offsets_mutex_);
    if (!with_offsets_) with_offsets_ = build();
    return *with_offsets_;
  }

 private:
  CompiledProgram& program_;
  std::string name_;
  cl::Kernel handle_;
  KernelLimits limits_;
  std::mutex mutex_;  // A cl_kernel holds its arguments from clSetKernelArg to the launch.
  std::vector<std::string> structs_;  // Those that it holds, by their places among the arguments.
  std::set<std::pair<WorkSize, bool>> specialisations_;
  mutable std::once_flag source_was_read_;
  mutable bool may_widen_pointers_ = true;
  std::mutex offsets_mutex_;
  std::optional<std::shared_ptr<CompiledKernel>> with_offsets_;
};

struct CompiledProgram : std::enable_shared_from_this<CompiledProgram> {
  /// The result keeps the program alive.
  std::shared_ptr<CompiledKernel> kernel(std::string_view kernel_name);

  std::string name;
  cl::Context context;
  cl::Device device;
  cl::Program handle;
  ProgramMetadata metadata;
  /// Whether the binary is worth storing again once new launches have finished.
  bool improves_with_launches = false;
  /// Kept for that, and for a user's program that the cache can hold.
  std::optional<ProgramSource> source;

 private:
  std::mutex mutex_;
  std::map<std::string, CompiledKernel, std::less<>> kernels_;
};

}  // namespace gpucompute::detail
