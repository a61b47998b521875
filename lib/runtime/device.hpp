#pragma once

#include <bit>
#include <memory>

#include "opencl/device_list.hpp"
#include "program/program_cache.hpp"
#include "runtime/pool.hpp"
#include "runtime/shared_buffers.hpp"

namespace gpucompute::detail {

/// Holds device memory that it could give up and rebuild.
class Reclaimable {
 public:
  virtual ~Reclaimable() = default;
  virtual void reclaim() = 0;
};

struct DeviceLimits {
  std::size_t group_size;
  WorkSize group_shape;
  std::size_t buffer_alignment;  // Of a sub-buffer's start, in bytes.
  std::uint64_t constant_bytes;  // Of one argument.
  std::int64_t vector_bytes;     // Of the instruction set.
  bool rounds_division_correctly;
  bool shares_host_memory;
  bool has_64_bit_atomics;
  std::int64_t launch_size;  // The most work-items to launch at once.
};

/// One device's state. Tensors share it, so it holds no tensor and no plan.
class Device : public std::enable_shared_from_this<Device> {
 public:
  Device(cl::Context context, const FoundDevice& device, const CacheOptions& cache);
  static std::shared_ptr<Device> open(const FoundDevice& device, const CacheOptions& cache);

  const cl::Context& context() const { return context_; }
  const cl::Device& handle() const { return handle_; }
  /// For work on memory that no tensor can see yet.
  const cl::CommandQueue& service_queue() const { return service_queue_; }
  const DeviceInfo& info() const { return info_; }
  bool is_cpu() const { return info_.type == DeviceType::cpu; }
  const Driver& driver() const { return *driver_; }
  const Capabilities& capabilities() const { return driver_->capabilities(); }
  ProgramCache& programs() { return programs_; }
  Scheduler& scheduler() { return scheduler_; }
  Pool& pool() { return pool_; }
  SharedBuffers& shared_buffers() { return shared_buffers_; }

  const DeviceLimits& limits() const { return limits_; }
  /// The largest power of two that a work-group of one dimension may have.
  std::int64_t group_size_up_to(std::size_t preferred) const {
    return static_cast<std::int64_t>(
        std::bit_floor(std::min({preferred, limits_.group_size, limits_.group_shape[0]})));
  }

  /// For a kernel whose work-items stride over `items`, and so may be fewer.
  Range striding_range(std::int64_t items, std::size_t preferred_group) const;

  /// Throws Unsupported for f64 and c128 on a device without them.
  void require(DType dtype, std::string_view operation) const;
  void set_reclaimable(std::weak_ptr<Reclaimable> reclaimable) {
    reclaimable_ = std::move(reclaimable);
  }

 private:
  cl_int commit(cl_mem memory);

  cl::Context context_;
  cl::Device handle_;
  DeviceInfo info_;
  DeviceLimits limits_;
  cl::CommandQueue service_queue_;
  std::unique_ptr<Driver> driver_;
  ProgramCache programs_;
  Scheduler scheduler_;
  Pool pool_;
  std::weak_ptr<Reclaimable> reclaimable_;
  SharedBuffers shared_buffers_{*this};
};

}  // namespace gpucompute::detail
