#include "peers/blas.hpp"

namespace cltool {

std::vector<BlasRoutine> routines_for(const GemmCase& of_case) {
  std::vector routines{BlasRoutine::gemm};
  const bool has_two_parts = is_complex(of_case.dtype);
  if (of_case.dtype == DType::f16) return routines;
  if (has_two_parts) routines.push_back(BlasRoutine::gemm3m);
  if (of_case.n == 1 && !(has_two_parts && of_case.op_a == Op::adjoint))
    routines.push_back(BlasRoutine::gemv);
  if (of_case.is_gram) routines.push_back(BlasRoutine::herk);
  constexpr std::int64_t most_calls = 256;
  if (of_case.batch > 1 && of_case.batch <= most_calls) routines.push_back(BlasRoutine::gemm_each);
  return routines;
}

std::string blas_name(BlasRoutine routine, DType dtype) {
  const std::string_view letters = is_complex(dtype) ? "cz" : "sd";
  const std::array names{"gemm", "gemm3m", "gemv", is_complex(dtype) ? "herk" : "syrk", "gemm"};
  return fmt::format("{}{}", letters[is_double(dtype) ? 1 : 0],
                     names.at(static_cast<std::size_t>(routine)));
}

HostArray second_operand(BlasRoutine routine, const GemmCase& of_case,
                         const GemmOperands& operands) {
  HostArray b = operands.b;
  if (routine != BlasRoutine::gemv || of_case.op_b != Op::adjoint) return b;
  for (std::int64_t at = 0; at < b.size(); ++at) b.set(at, std::conj(b[at]));
  return b;
}

HostArray whole_result(BlasRoutine routine, const GemmCase& of_case, HostArray computed) {
  const auto n = of_case.n;
  for (std::int64_t at = 0; routine == BlasRoutine::herk && at < computed.size(); ++at) {
    const auto [row, column] = std::array{at / n % n, at % n};
    if (column < row) computed.set(at, std::conj(computed[at + (column - row) * (n - 1)]));
  }
  return computed;
}

}  // namespace cltool
