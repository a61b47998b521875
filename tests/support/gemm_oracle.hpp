#pragma once

#include "support/support.hpp"

namespace test {

struct GemmFixture : Fixture {
  /// Multiplies on the device, and gives the largest error of an entry over its |alpha| |A| |B| +
  /// |beta| |C|, against OpenBLAS in double precision.
  double gemm_error(const Tensor& a, const Tensor& b, const gc::GemmOptions& options = {});
  double gemm_error(const Tensor& a, const Tensor& b, const gc::GemmOptions& options,
                    const std::function<Tensor()>& multiply);
};

}  // namespace test
