// The text of numpy.array_str.
#pragma once

#include <span>

#include "core/dtypes.hpp"

namespace gpucompute::detail {

/// A summary shows this many elements at each end of a longer axis.
constexpr std::int64_t edge_items = 3;

/// The shape of the elements that are shown.
Dims shown_shape(const Dims& shape);
/// `shown` holds those, in C order.
std::string array_text(const Dims& shape, std::span<const Scalar> shown);

}  // namespace gpucompute::detail
