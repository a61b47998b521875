#pragma once

#include "runtime/stream.hpp"

namespace gpucompute::detail {

/// The largest static `local` array that a kernel can use, which on NVIDIA is more than is
/// reported.
std::uint64_t usable_local_memory(Stream& stream);

}  // namespace gpucompute::detail
