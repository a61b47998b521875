#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <gpucompute/cache.hpp>
#include <gpucompute/device.hpp>
#include <gpucompute/program.hpp>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace gpucompute {
namespace detail {
struct ContextState;
}

/// Names are case-insensitive substrings; empty ones come from GPUCOMPUTE_PLATFORM and _DEVICE.
/// GPUs rank first, and PoCL last.
struct ContextOptions {
  DesignatedOnly _ = {};
  std::string platform = {};
  std::string device = {};
  std::optional<DeviceType> type = {};  // Unset: GPUCOMPUTE_DEVICE_TYPE, or any.
  int index = 0;  // Among the matches. 0: GPUCOMPUTE_DEVICE_INDEX, or the best.
  CacheOptions cache = {};
};

/// The usable devices that the options' names and type match, best first. Throws DeviceNotFound if
/// none.
GPUCOMPUTE_API std::vector<DeviceInfo> matching_devices(const ContextOptions& options);

struct MemoryStats {
  std::uint64_t active_bytes, pooled_bytes, peak_bytes, driver_allocations;
};

/// Page-locked host memory, which a GPU copies at the full speed of its bus. A shared handle.
template <Element T>
class HostBuffer {
 public:
  T* begin() const { return data(); }
  T* end() const { return data() + size(); }
  T* data() const { return static_cast<T*>(memory_.get()); }
  std::size_t size() const { return memory_ ? size_ : 0; }
  T& operator[](std::size_t index) const { return data()[index]; }

 private:
  friend class Context;
  std::shared_ptr<void> memory_;
  std::size_t size_ = 0;
};

/// One device, its programs and its memory. A shared handle, safe to use from many threads.
class GPUCOMPUTE_API Context {
 public:
  explicit Context(const ContextOptions& options = {});
  /// A template only so that `Context({.platform = "pocl"})`, which fits both, means the options.
  template <class = void>
  explicit Context(const DeviceInfo& device, const CacheOptions& cache = {})
      : Context(open(device, cache)) {}
  // No move: a Context always has a device.
  Context(const Context& other) = default;
  Context& operator=(const Context& other) = default;

  const DeviceInfo& device() const;

  Program build(std::string_view source, const BuildOptions& options = {}) const;
  Program build_file(const std::filesystem::path& file, const BuildOptions& options = {}) const;
  Program build_spirv(std::span<const std::uint32_t> module) const;

  template <Element T>
  HostBuffer<T> host_buffer(std::size_t count) const {
    HostBuffer<T> buffer;
    buffer.memory_ = allocate_pinned(count, dtype_of<T>());
    buffer.size_ = count;
    return buffer;
  }

  CacheStats cache_stats() const;
  MemoryStats memory_stats() const;
  void release_pooled_memory() const;

 private:
  friend detail::Internals;
  // Private constructors take part in overloading, so this one must not match `Context({})`.
  Context(std::shared_ptr<detail::ContextState> state, DesignatedOnly, DesignatedOnly)
      : state_(std::move(state)) {}
  static Context open(const DeviceInfo& device, const CacheOptions& cache);
  std::shared_ptr<void> allocate_pinned(std::size_t count, DType dtype) const;

  std::shared_ptr<detail::ContextState> state_;
};

}  // namespace gpucompute
