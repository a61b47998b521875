// From formulas to the operands of a Product, with as few copies as the back end allows.
#pragma once

#include "gemm/call.hpp"
#include "gemm/product.hpp"

namespace gpucompute::detail {

/// An operand as it lies in memory.
struct StoredMatrices {
  Tensor values;  // Or their real parts.
  ImaginaryParts imaginary = {};

  Tensor imaginary_parts() const;
  bool overlaps(const Tensor& result) const;
  Tensor copy(Stream& stream, DType dtype) const;
};

/// Nothing unless the formula only widens a tensor, or joins two like views of one as complex
/// values.
std::optional<StoredMatrices> find_stored(const Node& formula);

/// `c` has the call's shape, and one stride steps through its batch. The operands may stay narrow.
Product product_of(Stream& stream, const GemmCall& call, const StoredMatrices& a,
                   const StoredMatrices& b, const Tensor& c);

/// The same product, with a copy of each narrow operand in the result's dtype.
Product widened(Stream& stream, Product product);

}  // namespace gpucompute::detail
