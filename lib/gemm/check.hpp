#pragma once

#include <functional>

#include "gemm/product.hpp"

namespace gpucompute::detail {

/// A product of random matrices to try kernels on.
struct SampleProduct {
  struct Operand {
    bool is_by_columns = false, is_conjugated = false;
    std::optional<StoredFormat> format = {};  // Otherwise that of the result.
    bool has_gaps = false;                    // Between its nearest elements.
  };
  std::int64_t batch, m, n, k;
  Operand a = {}, b = {};
  bool c_is_by_columns = false;
  bool is_gram = false;         // B is the transpose of A, in A's memory.
  bool has_tiny_value = false;  // In A. It is too small to be split for tensor cores.
};

using Multiply = std::function<void(Stream&, const Product&)>;

/// Whether `multiply` gets each sample as the host does. The verdict is cached, for this `code`.
/// It runs on a queue of its own, and so does not wait for the caller's work.
/// Throws if the kernels cannot be built or run.
bool gives_known_answer(Device& device, DType dtype, std::span<const SampleProduct> samples,
                        const std::string& code, const Multiply& multiply);

}  // namespace gpucompute::detail
