// What the two BLAS peers share.
#pragma once

#include "cases/gemm_case.hpp"

namespace cltool {

enum class BlasRoutine {
  gemm,
  gemm3m,  // Three real products for a complex one.
  gemv,
  herk,       // Or syrk. It computes the upper half.
  gemm_each,  // One call for each matrix, because only then does cuBLAS split a great depth.
};

/// Those that can compute the case, gemm first.
std::vector<BlasRoutine> routines_for(const GemmCase& of_case);
/// With the dtype's letter: "cgemm", "ssyrk".
std::string blas_name(BlasRoutine routine, DType dtype);

/// gemv cannot conjugate its vector, so the peer is spared that.
HostArray second_operand(BlasRoutine routine, const GemmCase& of_case,
                         const GemmOperands& operands);
/// Fills in the half that herk leaves out.
HostArray whole_result(BlasRoutine routine, const GemmCase& of_case, HostArray computed);

/// Alpha 1 and beta 0 of the dtype's precision, for functions that take them by address.
class UnitScalars {
 public:
  explicit UnitScalars(DType dtype)
      : one_(detail::convert(detail::Scalar(1), detail::complex_of(dtype)).bytes) {}
  const void* alpha() const { return one_.data(); }
  const void* beta() const { return zero_.data(); }

 private:
  // As cuDoubleComplex is. cuBLAS reads one with an instruction that faults otherwise.
  alignas(16) std::array<std::byte, 16> one_, zero_ = {};
};

}  // namespace cltool
