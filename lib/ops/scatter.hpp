// Kernels in which the data decides where a work-item writes.
#pragma once

#include "runtime/encoder.hpp"

namespace gpucompute::detail {

/// Whether scatter_to() can do this for elements that several values meet.
bool has_atomic(const Device& device, Combine combine, DType dtype);

/// Combines each value with the element that lies at its offset in the buffer of `out`, and skips
/// negative offsets. The two broadcast, and do not read `out`. For Combine::assign, no offset may
/// occur twice.
void scatter_to(Encoder& encoder, const Tensor& out, const Expr& offsets, const Expr& values,
                Combine combine);

/// How often each number from 0 up to `bins` occurs among the integers, as i64.
Tensor tally(Encoder& encoder, const Expr& numbers, std::int64_t bins, std::string_view operation);

}  // namespace gpucompute::detail
