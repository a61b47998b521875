// One description of a matrix product, for bench, verify and cache warm.
#pragma once

#include "cases/host_array.hpp"

namespace cltool {

enum class GemmData {
  uniform,
  normal,
  positive,
  scaled_lines,  // Rows of A and columns of B run from 1e-15 to 1e15.
  scaled_depth,  // Columns of A do, and the matching rows of B the other way.
  not_finite,
  i8_samples,          // Stored as such, and in pairs if they are complex.
  reversed_with_gaps,  // Uniform. The rows of the operands and the result have a step of -2.
  shared_b,            // Uniform, with one B for the whole batch.
  padded_rows,         // Uniform. Rows are aligned, and followed by values that are not theirs.
  subnormal,           // A is, and B is so large that the results are not.
};

inline const std::map<std::string, Op> op_names{
    {"none", Op::none}, {"transpose", Op::transpose}, {"adjoint", Op::adjoint},
    {"n", Op::none},    {"t", Op::transpose},         {"h", Op::adjoint}};

struct GemmOperands {
  HostArray a, b;
};

struct GemmCase {
  DType dtype = DType::c64;
  std::int64_t m = 1, n = 1, k = 1, batch = 1;
  Op op_a = Op::none, op_b = Op::adjoint;
  GemmBackend backend = GemmBackend::automatic;
  GemmData data = GemmData::uniform;
  bool is_gram = false;   // A * A^H, with these default ops.
  bool has_beta = false;  // Only `verify` sets it; see `OurGemm::blend`.

  /// "c64 1024x1024x1024 NH". Saved results are matched by it, so it must not change.
  std::string name() const;
  static GemmCase named(const std::string& name);
  /// Reads "N", "MxNxK" or "BxMxNxK".
  GemmCase with_size(const std::string& size) const;
  Dims a_shape() const { return op_a == Op::none ? Dims{batch, m, k} : Dims{batch, k, m}; }
  Dims b_shape() const { return op_b == Op::none ? Dims{batch, k, n} : Dims{batch, n, k}; }
  Dims c_shape() const { return {batch, m, n}; }
  struct BlasSizes {
    int m, n, k, a_rows, lda, ldb;
  };
  BlasSizes blas_sizes() const;
  /// Of the whole product, also where half would do.
  double operations() const {
    return (is_complex(dtype) ? 8.0 : 2.0) * static_cast<double>(batch * m * n) *
           static_cast<double>(k);
  }

  GemmOperands operands() const;
  /// The largest |C - exact| / (|A| |B|) among a sample of entries. Infinite where C and the exact
  /// product are not both finite, or both not. That share of an entry is `forgiven`.
  double error_of(const GemmOperands& given, const HostArray& c, double forgiven = 0) const;
  /// What any sound implementation stays under. f16 is summed in f32, and then rounded.
  double error_bound() const { return error_of_sums() + rounding_of_result(); }
  double error_of_sums() const;
  double rounding_of_result() const { return dtype == DType::f16 ? 0x1p-10 : 0; }
};

class GemmLibrary {
 public:
  virtual ~GemmLibrary() = default;
  virtual void multiply() = 0;
  virtual void finish() {}
  virtual HostArray result() = 0;
};

class OurGemm : public GemmLibrary {
 public:
  OurGemm(Rig& rig, const GemmCase& of_case, const GemmOperands& operands);
  void multiply() override;
  /// Reaches the product's negative, by an alpha alone and then with a beta, and negates that.
  void blend();
  void finish() override { queue_.finish(); }
  HostArray result() override;
  GemmBackend backend_used() const { return used_; }
  /// Whether what lies between and beside the results is intact. It overwrites the results.
  bool spared_gaps();

 private:
  Queue& queue_;
  Expr a_, b_;
  Tensor around_result_;
  GemmOptions options_;
  GemmBackend used_ = GemmBackend::automatic;
};

}  // namespace cltool
