#include "runtime/encoder.hpp"

namespace gpucompute::detail {

void Encoder::check_input(const Tensor& tensor, std::string_view operation) const {
  if (!tensor) fail("{}: a Tensor refers to nothing; get one from a Queue first", operation);
  if (!allocation_of(tensor).is_placeholder() && &device_memory_of(tensor).device() != &device_) {
    fail("{}: a tensor belongs to another Context than the queue; move it through the host",
         operation);
  }
}

void Encoder::check_output(const Tensor& tensor, std::string_view operation) const {
  check_input(tensor, operation);
  if (overlaps_itself(layout_of(tensor))) {
    fail(
        "{}: the output, of shape {} and strides {}, is a broadcast view or a sliding window, so "
        "it overlaps itself",
        operation, tensor.shape(), tensor.strides());
  }
}

void Encoder::check_output(const Tensor& tensor, const Dims& shape, DType dtype,
                           std::string_view operation) const {
  check_output(tensor, operation);
  if (layout_of(tensor).shape != shape || tensor.dtype() != dtype) {
    fail("{}: out is {} {}, but the result is {} {}", operation, tensor.dtype(), tensor.shape(),
         dtype, shape);
  }
}

}  // namespace gpucompute::detail
