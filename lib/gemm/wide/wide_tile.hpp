// The host side of kernels/gemm/wide/wide_tile.cl.
#pragma once

#include "gemm/native/native_product.hpp"
#include "gemm/wide/sizes.h"

namespace gpucompute::detail {

constexpr TileShape wide_tile{WIDE_ROWS, WIDE_COLUMNS, 16, WIDE_COLUMNS};
constexpr TileShape wide_double_tile{WIDE_ROWS, WIDE_DOUBLE_COLUMNS, 16, WIDE_DOUBLE_COLUMNS};

/// Throws Unsupported without the local memory.
ProgramSource wide_source(Stream& stream, const std::string& file, const TileShape& tile,
                          BuildOptions options, MatrixInstructions instructions);

ResidentGroups wide_groups(Stream& stream, const NativeJob& job, std::int64_t slices,
                           MatrixInstructions instructions);

/// The kernels count lines and depths in an i32.
constexpr std::int64_t longest_wide_side = 1 << 30;

/// Whether the device has the instructions, and the kernels can count that far.
bool suits_wide_tiles(const Device& device, const ProductSize& size);

/// Of `tiles` products in which each line has `line_bytes`.
Microseconds time_of_wide_tiles(const Device& device, std::int64_t tiles, std::int64_t line_bytes);

}  // namespace gpucompute::detail
