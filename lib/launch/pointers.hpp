// How tensors reach the pointer parameters of a user's kernel. OpenCL passes only whole buffers,
// and sub-buffers that start at a coarse alignment. So a view goes in the first of these ways that
// fits:
//
//   1. Its own buffer, or a sub-buffer.
//   2. Its own buffer and an offset, to a small kernel that adds the two and calls the user's.
//   3. A copy, which is copied back unless the pointer is const.
#pragma once

#include "runtime/stream.hpp"

namespace gpucompute::detail {

class Pointers {
 public:
  Pointers(Stream& stream, CompiledKernel& kernel) : stream_(stream), kernel_(kernel) {}

  /// `index` is the parameter's place in the signature. The tensor must outlive this.
  void add(std::size_t index, const Parameter& parameter, const Tensor& tensor);
  /// `arguments` has all but the tensors filled in.
  void launch(const Range& range, std::vector<RawArgument> arguments);

 private:
  struct Pointer {
    std::size_t index;
    const Parameter& parameter;
    const Tensor& tensor;
    cl_mem memory = nullptr;
    cl::Buffer sub_buffer = {};
    cl_ulong offset = 0;
    Tensor copy = {};
    Tensor original = {};  // What the copy held, if others may write to the same elements.

    bool is_placed() const { return memory != nullptr || tensor.size() == 0; }
  };
  bool place_directly(Pointer& pointer, const Tensor& contiguous) const;
  /// The application's own memory may lie anywhere, and a kernel may count on more than that.
  bool is_aligned_for_the_kernel(const Tensor& contiguous) const;
  bool can_take_offset(const Pointer& pointer) const;
  /// The kernel that takes offsets, if any pointer has been given one.
  std::shared_ptr<CompiledKernel> place_by_offsets();
  void place_copy(Pointer& pointer);
  void copy_back(const Pointer& pointer) const;
  void blame_constant_arguments() const;

  Stream& stream_;
  CompiledKernel& kernel_;
  std::vector<Pointer> pointers_;
};

}  // namespace gpucompute::detail
