// Which bytes a view touches.
#pragma once

#include "core/layout.hpp"

namespace gpucompute::detail {

/// One past the last.
std::int64_t end_byte(const Layout& layout);
/// For two views of one allocation. Exact, but for a yes where the strides are too tangled to tell.
bool may_overlap(const Layout& a, const Layout& b);
/// Whether several indices name one element, which makes a view useless as an output.
bool overlaps_itself(const Layout& layout);

}  // namespace gpucompute::detail
