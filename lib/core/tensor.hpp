// What can be known of a tensor without a device: its layout, and whose memory it shares.
#pragma once

#include "core/dtypes.hpp"
#include "core/errors.hpp"
#include "core/internals.hpp"
#include "core/overlap.hpp"

namespace gpucompute::detail {

/// In bytes: that of a double16.
constexpr std::size_t widest_alignment = 128;

/// The memory behind a tensor and all its views. The runtime derives the real thing from this.
class Allocation {
 public:
  /// `address` is that of an application's own memory, where kernels use that in place. It may lie
  /// anywhere, while what a driver allocates is aligned for every type, as 0 is.
  explicit Allocation(std::uintptr_t address) : address_(address) {}
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  virtual ~Allocation() = default;

  /// Whether this many bytes into the buffer is a multiple of `alignment` in memory.
  bool is_aligned(std::size_t alignment, std::size_t offset = 0) const {
    return (address_ + offset) % alignment == 0;
  }

  /// All of the address that `is_aligned` may be asked about.
  std::size_t misalignment() const { return address_ % widest_alignment; }
  virtual bool is_placeholder() const { return false; }

 private:
  std::uintptr_t address_;
};

/// Memory that a plan will allocate each time it runs. Until then it is a size and an identity.
class Placeholder final : public Allocation {
 public:
  explicit Placeholder(std::uint64_t size) : Allocation(0), bytes(size) {}
  bool is_placeholder() const override { return true; }

  const std::uint64_t bytes;
};

/// A view of a new Placeholder that is just large enough for it.
Tensor placeholder(const Layout& layout);

inline const Layout& layout_of(const Tensor& tensor) { return Internals::layout(tensor); }
inline Allocation& allocation_of(const Tensor& tensor) { return *Internals::allocation(tensor); }

inline std::size_t byte_offset(const Tensor& tensor) {
  return static_cast<std::size_t>(tensor.offset()) * size_of(tensor.dtype());
}
inline std::size_t byte_size(const Tensor& tensor) {
  return static_cast<std::size_t>(tensor.size()) * size_of(tensor.dtype());
}

/// Whether the first element's address is a multiple of `alignment`.
inline bool is_aligned(const Tensor& tensor, std::size_t alignment) {
  return allocation_of(tensor).is_aligned(alignment, byte_offset(tensor));
}
/// Refuses a view of the application's memory whose elements a kernel could not load.
void check_alignment(const Tensor& tensor, std::string_view operation);

/// Another view of the same memory.
inline Tensor with_layout(const Tensor& tensor, const Layout& layout) {
  return Internals::tensor(Internals::allocation(tensor), layout);
}

inline bool may_overlap(const Tensor& a, const Tensor& b) {
  return &allocation_of(a) == &allocation_of(b) && may_overlap(layout_of(a), layout_of(b));
}

inline bool is_same_view(const Tensor& a, const Tensor& b) {
  return &allocation_of(a) == &allocation_of(b) && same_elements(layout_of(a), layout_of(b));
}

}  // namespace gpucompute::detail
