#include "peers/peers.hpp"

namespace cltool {
namespace {

class Openblas : public GemmLibrary {
 public:
  Openblas(const GemmCase& of_case, const GemmOperands& operands)
      : case_(of_case),
        operands_(operands),
        scalars_(case_.dtype),
        c_(case_.dtype, case_.batch * case_.m * case_.n),
        function_(fmt::format("cblas_{}gemm", blas_letter(case_.dtype))) {
    library_.call<char*>("openblas_get_config");  // Throws if it is missing.
  }

  void multiply() override {
    if (case_.dtype == DType::f32) return multiply(1.F, 0.F);
    if (case_.dtype == DType::f64) return multiply(1.0, 0.0);
    multiply(scalars_.alpha(), scalars_.beta());
  }
  HostArray result() override { return c_; }

 private:
  template <class Number>
  void multiply(Number alpha, Number beta) {
    constexpr int row_major = 101;
    constexpr int no_transpose = 111;
    for (std::int64_t entry = 0; entry < case_.batch; ++entry) {
      const auto matrix = [&](auto& array) {
        return array.bytes().data() + std::ssize(array.bytes()) / case_.batch * entry;
      };
      library_.call(function_, row_major, no_transpose + static_cast<int>(case_.op_a),
                    no_transpose + static_cast<int>(case_.op_b), static_cast<int>(case_.m),
                    static_cast<int>(case_.n), static_cast<int>(case_.k), alpha,
                    matrix(operands_.a), static_cast<int>(case_.a_shape()[-1]), matrix(operands_.b),
                    static_cast<int>(case_.b_shape()[-1]), beta, matrix(c_),
                    static_cast<int>(case_.n));
    }
  }

  PeerLibrary library_{"OpenBLAS", {"libopenblas.so.0"}};
  GemmCase case_;
  const GemmOperands& operands_;
  UnitScalars scalars_;
  HostArray c_;
  std::string function_;
};

}  // namespace

std::unique_ptr<GemmLibrary> make_openblas(const GemmCase& of_case, const GemmOperands& operands) {
  if (of_case.dtype == DType::f16) throw Unsupported("OpenBLAS has no f16");
  return std::make_unique<Openblas>(of_case, operands);
}

}  // namespace cltool
