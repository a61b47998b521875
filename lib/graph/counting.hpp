// The Queue's members that count values.
#pragma once

#include "runtime/stream.hpp"

namespace gpucompute::detail {

Tensor histogram(Stream& stream, const Expr& x, std::int64_t bins, double low, double high);
Tensor bincount(Stream& stream, const Expr& x, std::int64_t min_length);

}  // namespace gpucompute::detail
