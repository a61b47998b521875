/// @file
/// Options of Queue::gemm.
#pragma once

#include <complex>
#include <gpucompute/tensor.hpp>

namespace gpucompute {

/// What is done to a matrix before it is multiplied.
enum class Op {
  none,       ///< Nothing.
  transpose,  ///< Its last two axes are swapped.
  adjoint     ///< It is transposed and conjugated.
};

/// The code that multiplies.
enum class GemmBackend {
  automatic,     ///< The fastest back end that keeps the full accuracy of the dtype.
  clblast,       ///< CLBlast, on any device.
  tensor_cores,  ///< NVIDIA's tensor cores from Ampere on, for f16, f32 and c64. Packs first.
  native,        ///< Our own kernels, on any device. They read the operands where they lie.
  native_tensor_cores,  ///< The same on NVIDIA's tensor cores from Ampere on, for any type.
  direct_f16,           ///< Those tensor cores for f16, with no packing.
  ozaki,      ///< Those tensor cores for large products in f64 and c128, as residues in i8.
  direct_f64  ///< Those tensor cores for f64, with no packing.
};

/// The terms of `alpha * op(a) * op(b) + beta * out`.
struct GemmOptions {
  DesignatedOnly _ = {};  ///< Leave it out, and name the other fields.
  /// Applied to `a`.
  Op op_a = Op::none;
  /// Applied to `b`.
  Op op_b = Op::none;
  /// Scales the product; 0 ignores the inputs. It must be real if they are, and for
  /// integers a value of their type.
  std::complex<double> alpha = 1;
  /// Scales what `out` holds; 0 ignores that. Non-zero needs `out`. It is restricted as `alpha` is.
  std::complex<double> beta = 0;
  /// Where to write, if not to a new tensor. It needs the result's shape and dtype, and may overlap
  /// an input.
  Tensor out = {};
  /// Forces a back end, for floating and complex types.
  GemmBackend backend = GemmBackend::automatic;
};

}  // namespace gpucompute
