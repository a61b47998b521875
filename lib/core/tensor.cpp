#include "core/tensor.hpp"

namespace gpucompute {

void Tensor::throw_unbound() {
  detail::fail("this Tensor refers to nothing; get one from a Queue first");
}

std::int64_t Tensor::size() const { return detail::product(layout().shape); }
bool Tensor::is_contiguous() const { return detail::is_contiguous(layout()); }

Tensor Tensor::reshape(const Dims& shape) const {
  return {allocation_, detail::reshape(layout(), shape)};
}
Tensor Tensor::transpose(const Dims& axes) const {
  return {allocation_, detail::transpose(layout(), axes)};
}

Tensor Tensor::slice(int axis, std::optional<std::int64_t> start, std::optional<std::int64_t> stop,
                     std::int64_t step) const {
  return {allocation_, detail::slice(layout(), axis, start, stop, step)};
}

Tensor Tensor::at(int axis, std::int64_t index) const {
  return {allocation_, detail::at(layout(), axis, index)};
}

Tensor Tensor::broadcast_to(const Dims& shape) const {
  return {allocation_, detail::broadcast_to(layout(), shape, "broadcast_to")};
}

Tensor Tensor::expand_dims(int axis) const {
  return {allocation_, detail::expand_dims(layout(), axis)};
}
Tensor Tensor::squeeze(int axis) const { return {allocation_, detail::squeeze(layout(), axis)}; }

Tensor Tensor::sliding_window(int axis, std::int64_t length, std::int64_t step) const {
  return {allocation_, detail::sliding_window(layout(), axis, length, step)};
}

Tensor Tensor::view(DType dtype) const {
  Tensor result(allocation_, detail::reinterpret(layout(), dtype));
  detail::check_alignment(result, "view");
  return result;
}

Tensor detail::placeholder(const Layout& layout) {
  const auto bytes = product(layout.shape) == 0 ? 0 : end_byte(layout);
  return Internals::tensor(std::make_shared<Placeholder>(bytes), layout);
}

void detail::check_alignment(const Tensor& tensor, std::string_view operation) {
  // Of all elements, only a double2 is loaded by an instruction that insists on its full size.
  const DType dtype = tensor.dtype();
  const auto alignment = size_of(dtype == DType::c128 ? dtype : real_of(dtype));
  if (!is_aligned(tensor, alignment)) {
    fail("{}: {} needs an address that is a multiple of {}, and the cl_mem's host pointer is not",
         operation, dtype, alignment);
  }
}

}  // namespace gpucompute
