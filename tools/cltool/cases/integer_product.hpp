// Products of integers and booleans, for `verify gemm`.
#pragma once

#include "cases/host_array.hpp"

namespace cltool {

/// A * B, of values that fill the dtype's range, so that the sums wrap.
struct IntegerProduct {
  DType dtype;
  std::int64_t batch, m, n, k;

  std::string name() const;
  /// How many results differ from the host's.
  std::int64_t count_wrong(Queue& queue) const;
};

/// Each dtype, in matrices, vectors and a depth that work-groups share.
std::vector<IntegerProduct> integer_products();

}  // namespace cltool
