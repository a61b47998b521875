#include <gpucompute/print.hpp>

#include "io/array_text.hpp"
#include "ops/map.hpp"
#include "ops/transfer.hpp"

namespace gpucompute {
using namespace detail;

std::string to_string(const Tensor& tensor) {
  const Dims shape = tensor.shape();
  const Dims shown = shown_shape(shape);
  Expr corners = tensor;
  for (int axis = 0; axis < rank_of(shape); ++axis) {
    if (shown[axis] == shape[axis]) continue;
    const Expr index = arange(shown[axis]);
    corners =
        take(corners, where(index < edge_items, index, index - shown[axis]), axis, IndexMode::wrap);
  }

  refuse_forked_child();
  Stream stream(device_memory_of(tensor).device().shared_from_this(), false);
  const auto item = size_of(tensor.dtype());
  std::vector<Scalar> values(static_cast<std::size_t>(product(shown)));
  std::vector<std::byte> bytes(values.size() * item);
  read(stream, in_tensor(stream, corners, "to_string"),
       {bytes.data(), product(shown), tensor.dtype()});
  for (std::size_t at = 0; at < values.size(); ++at) {
    values[at].dtype = tensor.dtype();
    std::copy_n(&bytes[at * item], item, values[at].bytes.begin());
  }
  return array_text(shape, values);
}

}  // namespace gpucompute
