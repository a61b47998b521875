// Page-locked host memory, and finding it again by an address inside it.
#pragma once

#include <memory>

#include "runtime/device.hpp"

namespace gpucompute::detail {

std::shared_ptr<void> allocate_pinned(Device& device, std::size_t bytes);

struct Pinned {
  std::shared_ptr<void> memory = {};  // Null for ordinary memory.
  cl_context context = nullptr;
};
/// Looks among the buffers of all contexts.
Pinned find_pinned(const void* address);

}  // namespace gpucompute::detail
