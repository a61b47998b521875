#pragma once

#include <functional>

#include "gemm/product.hpp"

namespace gpucompute::detail {

/// A product of random matrices to try kernels on.
struct SampleProduct {
  struct Operand {
    bool is_by_columns = false, is_conjugated = false;
  };
  std::int64_t batch, m, n, k;
  Operand a = {}, b = {};
};

/// Whether `multiply` gets each sample as the host does. The verdict is cached, for this `code`.
/// Throws if the kernels cannot be built or run.
bool gives_known_answer(Stream& stream, DType dtype, std::span<const SampleProduct> samples,
                        const std::string& code,
                        const std::function<void(const Product&)>& multiply);

}  // namespace gpucompute::detail
