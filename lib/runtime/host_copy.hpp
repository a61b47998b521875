// Copies between host memory and contiguous tensors that are not empty.
#pragma once

#include "runtime/stream.hpp"

namespace gpucompute::detail {

/// `host` may be reused on return.
void copy_to_device(Stream& stream, const Tensor& to, const void* host);
void copy_to_host(Stream& stream, const Tensor& from, void* host);

cl::Event start_copy_to_device(Stream& stream, const Tensor& to, const void* host);
cl::Event start_copy_to_host(Stream& stream, const Tensor& from, void* host);

}  // namespace gpucompute::detail
