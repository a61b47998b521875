// The Queue's members that find elements.
#pragma once

#include "runtime/stream.hpp"

namespace gpucompute::detail {

TopK top_k(Encoder& encoder, const Expr& x, std::int64_t k, int axis);
std::vector<Tensor> nonzero(Stream& stream, const Expr& x);
Tensor extract(Stream& stream, const Expr& condition, const Expr& x);

}  // namespace gpucompute::detail
