#pragma once

#include "runtime/stream.hpp"

namespace gpucompute::detail {

/// Launches a user's kernel, after checking the grid and each argument against it.
void launch_checked(Stream& stream, CompiledKernel& kernel, const Grid& grid,
                    std::span<const Argument> arguments);

/// Nothing if the grid is empty.
std::optional<Range> range_of(const Grid& grid, const CompiledKernel& kernel, const Device& device);

}  // namespace gpucompute::detail
