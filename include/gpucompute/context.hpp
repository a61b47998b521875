/// @file
/// Choosing a device, and what belongs to it: programs and memory.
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

/// Which device a Context opens. GPUs rank first, and PoCL last.
struct ContextOptions {
  DesignatedOnly _ = {};  ///< Leave it out, and name the other fields.
  /// Part of the platform's name in any case, or "pocl". Empty: GPUCOMPUTE_PLATFORM, or any.
  std::string platform = {};
  /// Part of the device's name in any case. Empty: GPUCOMPUTE_DEVICE, or any.
  std::string device = {};
  /// The kind of device. Unset: GPUCOMPUTE_DEVICE_TYPE, or any.
  std::optional<DeviceType> type = {};
  /// Which of the matches, best first. 0: GPUCOMPUTE_DEVICE_INDEX, or the best.
  int index = 0;
  /// Where and how compiled kernels are kept.
  CacheOptions cache = {};
};

/// The usable devices that the options' names and type match, best first. Throws DeviceNotFound if
/// none, and InvalidArgument for a bad GPUCOMPUTE_DEVICE_TYPE.
GPUCOMPUTE_API std::vector<DeviceInfo> matching_devices(const ContextOptions& options);

/// The state of a Context's memory pool. Sizes are rounded up as the pool rounds them, and leave
/// out adopted buffers and host buffers.
struct MemoryStats {
  std::uint64_t active_bytes,  ///< Held by tensors and scratch.
      pooled_bytes,            ///< Idle, and kept for reuse.
      peak_bytes,              ///< The most that `active_bytes` has been.
      driver_allocations;      ///< How many buffers the pool has taken from the driver so far.
};

/// Page-locked host memory, which a GPU copies at the full speed of its bus. A shared handle.
/// Context::host_buffer makes one; a default or moved-from one is empty.
template <Element T>
class HostBuffer {
 public:
  /// The first element.
  T* begin() const { return data(); }
  /// One past the last element.
  T* end() const { return data() + size(); }
  /// The first element, or null if there is none.
  T* data() const { return static_cast<T*>(memory_.get()); }
  /// The number of elements.
  std::size_t size() const { return memory_ ? size_ : 0; }
  /// One element. The index is not checked.
  T& operator[](std::size_t index) const { return data()[index]; }

 private:
  friend class Context;
  std::shared_ptr<void> memory_;
  std::size_t size_ = 0;
};

/// One device, its programs and its memory. A shared handle, safe to use from many threads.
///
/// In the forked child of a process that has used the library, every call that needs the device
/// throws Unsupported.
class GPUCOMPUTE_API Context {
 public:
  /// Opens the best device that matches. Throws DeviceNotFound if none does or the index is past
  /// the matches, InvalidArgument for a bad value in a GPUCOMPUTE_ variable, and DeviceError or
  /// OutOfMemory if the driver fails.
  explicit Context(const ContextOptions& options = {});
  /// Opens a device from list_devices(). Throws as the other constructor does, and Unsupported if
  /// the device is unusable.
  ///
  /// A template only so that `Context({.platform = "pocl"})`, which fits both, means the options.
  template <class = void>
  explicit Context(const DeviceInfo& device, const CacheOptions& cache = {})
      : Context(open(device, cache)) {}
  /// Shares the device, programs and memory. No move: a Context always has a device.
  Context(const Context& other) = default;
  /// Rebinds the handle.
  Context& operator=(const Context& other) = default;

  /// The device that was opened.
  const DeviceInfo& device() const;

  /// Compiles OpenCL C, or takes it from the cache. Throws BuildError if the source or the flags
  /// are refused, CacheMiss under CacheMode::require, InvalidArgument for a constant whose name is
  /// no identifier or a `-I` with no folder, IoError if an include cannot be read or PoCL cannot
  /// write its folder, and Unsupported if it must compile while the process exits.
  Program build(std::string_view source, const BuildOptions& options = {}) const;
  /// As build(), from a UTF-8 file. Also throws IoError if the file cannot be read.
  Program build_file(const std::filesystem::path& file, const BuildOptions& options = {}) const;
  /// Builds a SPIR-V module, or takes it from the cache. Throws Unsupported unless
  /// DeviceInfo::has_spirv, InvalidArgument if the words are not a whole module, and otherwise as
  /// build() does.
  Program build_spirv(std::span<const std::uint32_t> module) const;

  /// Allocates `count` page-locked elements, whose values are undefined. Throws OutOfMemory or
  /// DeviceError if the driver refuses, and InvalidArgument if the size overflows.
  template <Element T>
  HostBuffer<T> host_buffer(std::size_t count) const {
    HostBuffer<T> buffer;
    buffer.memory_ = allocate_pinned(count, dtype_of<T>());
    buffer.size_ = count;
    return buffer;
  }

  /// The kernel cache's counters since this device was opened.
  CacheStats cache_stats() const;
  /// The memory pool's use now.
  MemoryStats memory_stats() const;
  /// Gives the pool's idle memory back to the driver. Tensors keep theirs.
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
