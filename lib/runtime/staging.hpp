#pragma once

#include <array>
#include <list>

#include "runtime/device.hpp"

namespace gpucompute::detail {

/// Host memory that one queue's transfers pass through.
class Staging {
 public:
  static constexpr std::size_t large_piece_bytes = 2 << 20;
  /// How many large pieces can be in use at once.
  static constexpr std::size_t large_pieces = 3;

  explicit Staging(Device& device) : device_(device) {}

  /// The taker sets `done` to the command that uses the memory, before taking another piece.
  struct Piece {
    void* memory;
    cl::Event* done;
  };
  /// A large piece waits for the oldest one. A small one waits only if 64 MiB of them are in
  /// flight.
  Piece take(std::size_t bytes);

 private:
  struct Slab {
    std::shared_ptr<void> memory = {};
    std::size_t bytes = 0;
    std::size_t used = 0;
    cl::Event done = {};  // The queue is in order, so the last command stands for all.
  };
  Slab make_slab(std::size_t bytes) const;
  Slab& large_slab(std::size_t bytes);
  Slab& small_slab(std::size_t bytes);

  Device& device_;
  std::array<Slab, large_pieces> large_;
  std::size_t large_taken_ = 0;
  std::list<Slab> small_;  // The least recently used first.
  std::size_t small_bytes_ = 0;
};

}  // namespace gpucompute::detail
