#include "peers/peers.hpp"

namespace cltool {
namespace {

class Openblas : public GemmLibrary {
 public:
  Openblas(const GemmCase& of_case, const GemmOperands& operands, BlasRoutine routine)
      : case_(of_case),
        routine_(routine),
        a_(operands.a),
        b_(second_operand(routine, of_case, operands)),
        scalars_(case_.dtype),
        c_(case_.dtype, case_.batch * case_.m * case_.n),
        function_("cblas_" + blas_name(routine, case_.dtype)) {
    library_.call<char*>("openblas_get_config");  // Throws if it is missing.
  }

  void multiply() override {
    if (is_complex(case_.dtype) && routine_ != BlasRoutine::herk)
      return multiply(scalars_.alpha(), scalars_.beta());
    if (is_double(case_.dtype)) return multiply(1.0, 0.0);
    multiply(1.F, 0.F);
  }
  HostArray result() override { return whole_result(routine_, case_, c_); }

 private:
  template <class Number>
  void multiply(Number alpha, Number beta) {
    constexpr int row_major = 101;
    constexpr int no_transpose = 111;
    constexpr int upper = 121;
    const int op_a = no_transpose + static_cast<int>(case_.op_a);
    const int op_b = no_transpose + static_cast<int>(case_.op_b);
    const auto [m, n, k, a_rows, lda, ldb] = case_.blas_sizes();
    for (std::int64_t entry = 0; entry < case_.batch; ++entry) {
      const auto matrix = [&](auto& array) {
        return array.bytes().data() + std::ssize(array.bytes()) / case_.batch * entry;
      };
      if (routine_ == BlasRoutine::herk) {
        library_.call(function_, row_major, upper, op_a, n, k, alpha, matrix(a_), lda, beta,
                      matrix(c_), n);
      } else if (routine_ == BlasRoutine::gemv) {
        library_.call(function_, row_major, op_a, a_rows, lda, alpha, matrix(a_), lda, matrix(b_),
                      1, beta, matrix(c_), 1);
      } else {
        library_.call(function_, row_major, op_a, op_b, m, n, k, alpha, matrix(a_), lda, matrix(b_),
                      ldb, beta, matrix(c_), n);
      }
    }
  }

  PeerLibrary library_{"OpenBLAS", {"libopenblas.so.0"}};
  GemmCase case_;
  BlasRoutine routine_;
  const HostArray& a_;
  HostArray b_;
  UnitScalars scalars_;
  HostArray c_;
  std::string function_;
};

}  // namespace

std::unique_ptr<GemmLibrary> make_openblas(const GemmCase& of_case, const GemmOperands& operands,
                                           BlasRoutine routine) {
  if (of_case.dtype == DType::f16) throw Unsupported("OpenBLAS has no f16");
  if (routine == BlasRoutine::gemm_each) throw Unsupported("OpenBLAS's gemm is no different");
  return std::make_unique<Openblas>(of_case, operands, routine);
}

}  // namespace cltool
