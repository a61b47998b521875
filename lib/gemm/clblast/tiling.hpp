#pragma once

#include <limits>

#include "gemm/clblast/calls.hpp"

namespace gpucompute::detail {

/// Multiplies any views through CLBlast: copies those that it cannot address, and cuts the product
/// up until every index is under `index_limit` and its scratch fits one buffer.
void multiply_with_clblast(Encoder& encoder, const Product& product, Clblast& clblast,
                           std::int64_t index_limit = std::numeric_limits<std::int32_t>::max());

}  // namespace gpucompute::detail
