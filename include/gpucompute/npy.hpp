/// @file
/// NumPy's .npy files.
#pragma once

#include <filesystem>
#include <gpucompute/queue.hpp>

namespace gpucompute {

/// Reads format versions 1 to 3, in either byte order and either axis order. The result is in C
/// order. Throws IoError if the file is missing or damaged, or holds a type that is no DType, and
/// otherwise as any call of a Queue may.
GPUCOMPUTE_API Tensor load_npy(Queue& queue, const std::filesystem::path& file);

/// Writes any view in format version 1, and waits for it. The new contents are written in full
/// beside the old first, so a failure until then leaves the old ones. Throws IoError if the file
/// cannot be written or is not a regular one, and otherwise as any call of a Queue may.
GPUCOMPUTE_API void save_npy(Queue& queue, const std::filesystem::path& file, const Tensor& tensor);
/// save_npy() of a formula's values.
GPUCOMPUTE_API void save_npy(Queue& queue, const std::filesystem::path& file, const Expr& values);

}  // namespace gpucompute
