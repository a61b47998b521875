#include "runtime/encoder.hpp"

namespace gpucompute::detail {

std::uint64_t footprint(const Layout& layout) {
  std::int64_t elements = 1, span = 1;  // The span is the smaller for a sliding window.
  for (int axis = 0; axis < rank_of(layout.shape); ++axis) {
    if (layout.shape[axis] == 0) return 0;
    if (layout.strides[axis] != 0) elements *= layout.shape[axis];
    span += (layout.shape[axis] - 1) * std::abs(layout.strides[axis]);
  }
  return static_cast<std::uint64_t>(std::min(elements, span) * item_bytes(layout.dtype));
}

Traffic traffic_of(std::span<const Binding> bindings) {
  Traffic total;
  for (const auto& binding : bindings) {
    if (binding.traffic) {
      total.read += binding.traffic->read;
      total.written += binding.traffic->written;
    } else if (binding.tensor != nullptr) {
      (binding.role == Binding::Role::input ? total.read : total.written) +=
          footprint(layout_of(*binding.tensor));
    }
  }
  return total;
}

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
