#pragma once

#include <complex>
#include <gpucompute/tensor.hpp>

namespace gpucompute {

enum class Op { none, transpose, adjoint };

/// `automatic` takes the fastest back end that keeps the full accuracy of the dtype.
enum class GemmBackend { automatic, clblast, tensor_cores };

struct GemmOptions {
  DesignatedOnly _ = {};
  Op op_a = Op::none;
  Op op_b = Op::none;
  std::complex<double> alpha = 1;
  std::complex<double> beta = 0;  // Non-zero needs `out`.
  Tensor out = {};
  GemmBackend backend = GemmBackend::automatic;
};

}  // namespace gpucompute
