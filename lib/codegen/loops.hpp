// How a kernel walks its operands; kernels/codegen/walk.cl is the other half.
#pragma once

#include "codegen/formula.hpp"
#include "runtime/encoder.hpp"

namespace gpucompute::detail {

/// How a work-item reaches the lanes of an operand.
enum class LaneAccess : char { packed, adjacent, strided, fixed };

/// Which elements a work-item may take together.
enum class Lanes { any, neighbours, one };

class Loops {
 public:
  Loops(const Formula& formula, const Device& device) : formula_(formula), device_(device) {}

  /// Adds loops over `axes` of `shape`, slowest first. Drops axes of length 1, and joins neighbours
  /// that every operand steps through evenly. Adds at least one loop.
  void add(const Dims& shape, const Dims& axes);
  /// Makes `loop` the second from the end.
  void move_next_to_last(std::size_t loop);
  /// Call last. Work-items take several elements along `loop`.
  void set_lanes(std::size_t loop, int preferred_group, Lanes which = Lanes::any);
  /// Shrinks the work-group until any device has the local memory for it.
  void fit_local_memory(std::int64_t bytes_per_item);

  std::size_t rank() const { return loops_.size(); }
  std::size_t lane_loop() const { return lane_loop_; }
  int lanes() const { return lanes_; }
  int group() const { return group_; }
  std::int64_t stride(std::size_t operand, std::size_t loop) const {
    return loops_[loop].strides[operand];
  }
  /// Of chunks on the lanes' loop, and of elements on the others.
  std::int64_t count(std::size_t loop) const;
  std::int64_t count(std::size_t first, std::size_t stop) const;
  LaneAccess access(std::size_t operand) const;

  /// With the formula's key, this decides the generated source.
  void append_key(std::string& key) const;

  /// Of the Walk that `launch` writes, for the kernel to check its own against.
  std::size_t walk_bytes() const;

  using Words = InlineVector<std::int64_t, 128>;
  using Bindings = InlineVector<Binding, max_bindings>;
  /// Adds the input buffers, and a struct of a Walk followed by `job`, which is kept in `words`.
  /// Returns the word that is `first_group`.
  std::int64_t& bind(Bindings& bindings, Words& words, RawArgument job) const;

  /// Launches a kernel whose parameters are `outputs`, and then those. An output may be null.
  void launch(Encoder& encoder, const std::shared_ptr<CompiledKernel>& kernel, std::int64_t groups,
              std::initializer_list<const Tensor*> outputs, RawArgument job) const;

 private:
  struct Loop {
    std::int64_t length;
    std::array<std::int64_t, max_operands> strides;
  };
  /// Returns the word that is `first_group`. The scalars are the last words.
  std::int64_t& write_walk(Words& words) const;
  bool is_aligned() const;

  const Formula& formula_;
  const Device& device_;
  InlineVector<Loop, Dims::capacity + 2> loops_;
  std::size_t lane_loop_ = 0;
  int lanes_ = 1;
  int group_ = 1;
  bool may_interleave_ = true;
};

/// For a kernel that asks for one element at a time, by its index in C order.
class FlatLoops : public Loops {
 public:
  FlatLoops(const Formula& formula, const Device& device, const Dims& shape, int preferred_group)
      : Loops(formula, device) {
    add(shape, axis_range(0, rank_of(shape)));
    set_lanes(rank() - 1, preferred_group, Lanes::one);
  }
};

/// The strides of the input that moves the most memory, which the loops should follow.
Dims leading_strides(const Formula& formula, const Dims& shape);

/// `axes`, from the one on which `strides` is largest to the one on which it is smallest but not 0.
Dims slowest_first(const Dims& axes, const Dims& strides);

}  // namespace gpucompute::detail
