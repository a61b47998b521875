#pragma once

#include <functional>
#include <gpucompute/context.hpp>
#include <map>
#include <mutex>
#include <optional>

#include "runtime/scheduler.hpp"

namespace gpucompute::detail {

/// A driver buffer, with the commands that last touched it.
struct Block {
  cl::Buffer memory = {};  // Empty for zero bytes.
  std::uint64_t bytes = 0;
  History history = {};
};

/// What to create a buffer with on this device.
cl_mem_flags buffer_flags(const DeviceInfo& device);

/// The one way to device memory. Freed blocks wait here for the next request of their size class.
class Pool {
 public:
  /// `commit` makes the driver back a buffer at once. `reclaim` frees what else can be rebuilt.
  Pool(const cl::Context& context, const DeviceInfo& device, Scheduler& scheduler,
       std::function<cl_int(cl_mem)> commit, std::function<void()> reclaim);

  /// Throws OutOfMemory.
  Block acquire(std::uint64_t bytes, StreamId stream);
  void release(Block block);
  /// The block will never come back.
  void disown(const Block& block);
  void trim();
  MemoryStats stats();

 private:
  struct Idle {
    Block block;
    std::uint64_t since;
  };
  std::optional<Block> reuse(std::uint64_t bytes, StreamId stream);
  std::optional<Block> allocate(std::uint64_t bytes);
  void count_as_active(std::uint64_t bytes);

  const cl::Context& context_;
  const DeviceInfo& device_;
  Scheduler& scheduler_;
  std::function<cl_int(cl_mem)> commit_;
  std::function<void()> reclaim_;

  std::mutex mutex_;
  std::multimap<std::uint64_t, Idle> idle_;
  std::uint64_t releases_ = 0;
  MemoryStats stats_{};
};

}  // namespace gpucompute::detail
