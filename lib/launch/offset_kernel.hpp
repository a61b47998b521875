#pragma once

#include "runtime/device.hpp"

namespace gpucompute::detail {

/// A kernel that takes the parameters of a user's `kernel` and then a byte offset for each global
/// pointer, and calls it with the offsets added. Null if that might not do what `kernel` does.
std::shared_ptr<CompiledKernel> build_offset_kernel(Device& device, const CompiledKernel& kernel);

}  // namespace gpucompute::detail
