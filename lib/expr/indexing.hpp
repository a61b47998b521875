#pragma once

#include "core/index_user.hpp"
#include "expr/node.hpp"

namespace gpucompute::detail {

/// The indices as i64 within an axis of this length, and -1 for one that `mode` finds bad. Throws
/// InvalidArgument unless they are integers, and if there can be no good one.
Expr resolve_indices(const Expr& indices, std::int64_t length, IndexMode mode, IndexUser user);

}  // namespace gpucompute::detail
