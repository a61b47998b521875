#pragma once

#include "expr/node.hpp"

namespace gpucompute::detail {

using SelectedPlaces = std::array<std::int64_t, 3>;

/// What each row of real values would hold at the places, if it were sorted.
Expr select(const Expr& rows, const SelectedPlaces& places);

/// Swaps an axis with the last, which also undoes that.
Expr swap_with_last(const Expr& x, int axis);

}  // namespace gpucompute::detail
