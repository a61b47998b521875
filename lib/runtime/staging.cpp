#include "runtime/staging.hpp"

#include <bit>

#include "runtime/pinned.hpp"

namespace gpucompute::detail {
namespace {

constexpr std::size_t least_slab_bytes = 64 << 10;
constexpr std::size_t most_small_bytes = 64 << 20;
constexpr std::size_t piece_alignment = 64;

}  // namespace

Staging::Piece Staging::take(std::size_t bytes) {
  bytes = (bytes + piece_alignment - 1) / piece_alignment * piece_alignment;
  auto& slab = bytes >= large_piece_bytes ? large_slab(bytes) : small_slab(bytes);
  const auto start = std::exchange(slab.used, slab.used + bytes);
  return {static_cast<std::byte*>(slab.memory.get()) + start, &slab.done};
}

Staging::Slab Staging::make_slab(std::size_t bytes) const {
  bytes = std::min<std::size_t>(std::bit_ceil(bytes), device_.info().max_allocation_bytes);
  if (!device_.is_cpu()) return {allocate_pinned(device_, bytes), bytes};
  // Mapping a buffer would wait for one of the threads that are running kernels.
  std::shared_ptr<void> memory(std::malloc(bytes), std::free);
  if (!memory) throw OutOfMemory("the host has no memory left to stage a transfer in");
  return {std::move(memory), bytes};
}

Staging::Slab& Staging::large_slab(std::size_t bytes) {
  auto& slab = large_.at(large_taken_++ % large_pieces);
  wait(std::exchange(slab.done, {}));
  if (slab.bytes < bytes) slab = make_slab(bytes);
  slab.used = 0;
  return slab;
}

Staging::Slab& Staging::small_slab(std::size_t bytes) {
  if (!small_.empty() && small_.back().used + bytes <= small_.back().bytes) return small_.back();
  const auto oldest =
      std::ranges::find_if(small_, [&](const Slab& slab) { return slab.bytes >= bytes; });
  if (oldest == small_.end() || (!is_done(oldest->done) && small_bytes_ < most_small_bytes)) {
    // Each slab is as large as all before it, so a long backlog needs few allocations.
    small_.push_back(make_slab(std::max({bytes, least_slab_bytes, small_bytes_})));
    small_bytes_ += small_.back().bytes;
    return small_.back();
  }
  wait(std::exchange(oldest->done, {}));
  oldest->used = 0;
  small_.splice(small_.end(), small_, oldest);
  return small_.back();
}

}  // namespace gpucompute::detail
