#pragma once

#include "support/support.hpp"

namespace test {

/// The local memory of the kernels that pipeline their operands, and of their twins.
boost::unit_test::precondition needs_room_for_tensor_cores();

struct GemmFixture : Fixture {
  /// Multiplies on the device, and gives the largest error of an entry over its |alpha| |A| |B| +
  /// |beta| |C|, against OpenBLAS in double precision.
  double gemm_error(const Tensor& a, const Tensor& b, const gc::GemmOptions& options = {});
  double gemm_error(const Tensor& a, const Tensor& b, const gc::GemmOptions& options,
                    const std::function<Tensor()>& multiply);
};

}  // namespace test
