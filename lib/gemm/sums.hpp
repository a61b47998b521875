// A product as a reduction of a formula. That takes any dtype, and operands that are formulas
// without a copy. It shares no loads between results, which costs a vector nothing.
#pragma once

#include "gemm/call.hpp"

namespace gpucompute::detail {

bool suits_sums(const Device& device, const GemmCall& call);
/// `c` has the call's `shape`, and may overlap the operands.
void multiply_by_sums(Stream& stream, const GemmCall& call, const Tensor& c);

}  // namespace gpucompute::detail
