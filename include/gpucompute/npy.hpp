// NumPy's .npy files.
#pragma once

#include <filesystem>
#include <gpucompute/queue.hpp>

namespace gpucompute {

/// Reads format versions 1 to 3, in either byte order and either axis order. The result is in C
/// order.
GPUCOMPUTE_API Tensor load_npy(Queue& queue, const std::filesystem::path& file);

/// Replaces `file` in one step: a failure leaves the old contents.
GPUCOMPUTE_API void save_npy(Queue& queue, const std::filesystem::path& file, const Tensor& tensor);

}  // namespace gpucompute
