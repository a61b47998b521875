// Copies between the host and any view.
#pragma once

#include "runtime/stream.hpp"

namespace gpucompute::detail {

Tensor upload(Stream& stream, HostSource host, const Dims& shape);
void write(Stream& stream, const Tensor& to, HostSource host);
/// These two are waits that report a bad index.
void read(Stream& stream, const Tensor& from, HostTarget host);
std::int64_t read_number(Stream& stream, const Tensor& from);

cl::Event write_async(Stream& stream, const Tensor& to, HostSource host);
cl::Event read_async(Stream& stream, const Tensor& from, HostTarget host);

}  // namespace gpucompute::detail
