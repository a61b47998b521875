// The host side of kernels/gemm/wide/wide_tile.cl.
#pragma once

#include "gemm/native/tiling.hpp"
#include "gemm/wide/sizes.h"

namespace gpucompute::detail {

constexpr TileShape wide_tile{WIDE_ROWS, WIDE_COLUMNS, 16, WIDE_COLUMNS};

/// Throws Unsupported without the local memory.
ProgramSource wide_source(Stream& stream, const std::string& file, BuildOptions options,
                          MatrixInstructions instructions);

/// Whether the device has the instructions, and the product is large in all three directions.
bool suits_wide_tiles(const Device& device, const ProductSize& size);

/// Of `tiles` products in which each line has `line_bytes`.
Microseconds time_of_wide_tiles(const Device& device, std::int64_t tiles, std::int64_t line_bytes);

}  // namespace gpucompute::detail
