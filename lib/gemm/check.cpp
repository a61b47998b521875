#include "gemm/check.hpp"

#include <random>

#include "runtime/host_copy.hpp"

namespace gpucompute::detail {
namespace {

/// On the device, with the very same values on the host.
struct Matrix {
  Tensor tensor;
  std::vector<std::complex<double>> values;
};

/// Every bit of a value's mantissa is random, so a product that drops the low halves is caught.
Matrix random_matrix(Stream& stream, DType dtype, std::int64_t rows, std::int64_t columns,
                     std::mt19937& random) {
  Matrix matrix{stream.empty({1, rows, columns}, dtype, "gemm"), {}};
  std::uniform_real_distribution<double> uniform(-1, 1);
  std::vector<std::byte> bytes;
  for (std::int64_t at = 0; at < rows * columns; ++at) {
    const auto value = convert(Scalar(std::complex{uniform(random), uniform(random)}), dtype);
    matrix.values.emplace_back(value_of(value));
    bytes.insert(bytes.end(), value.bytes.begin(), value.bytes.begin() + item_bytes(dtype));
  }
  copy_to_device(stream, matrix.tensor, bytes.data());
  return matrix;
}

bool multiplies_rightly(Stream& stream, DType dtype, MatrixInstructions generation, std::int64_t m,
                        std::int64_t n, std::int64_t k) {
  std::mt19937 random(1);
  const auto a = random_matrix(stream, dtype, m, k, random);
  const auto b = random_matrix(stream, dtype, k, n, random);
  const auto c = stream.empty({1, m, n}, dtype, "gemm");
  stream.zero(c);  // Memory from the pool may hold an earlier check's right answer.
  if (!multiply_on_tensor_cores(stream, {a.tensor, b.tensor, c, false, false, 1, 0}, generation))
    return false;
  std::vector<std::byte> bytes(byte_size(c));
  copy_to_host(stream, c, bytes.data());

  // Over |A| |B|, which is about k / 4. Without the low halves, f32 would be off by ten times this.
  const double tolerance = (dtype == DType::f16 ? 1e-3 : 2e-6) * static_cast<double>(k) / 4;
  Scalar actual;
  actual.dtype = dtype;
  for (std::int64_t at = 0; at < m * n; ++at) {
    std::complex<double> expected = 0;
    for (std::int64_t step = 0; step < k; ++step)
      expected += a.values.begin()[at / n * k + step] * b.values.begin()[step * n + at % n];
    std::copy_n(bytes.begin() + at * item_bytes(dtype), size_of(dtype), actual.bytes.begin());
    if (!(std::abs(std::complex<double>(value_of(actual)) - expected) <= tolerance)) return false;
  }
  return true;
}

}  // namespace

bool gives_known_answer(Stream& stream, DType dtype, MatrixInstructions generation) {
  const std::int64_t parts = is_complex(dtype) ? 2 : 1;
  const auto check = [&] {
    // A whole tile that goes once round all the stages, and a depth that work-groups share.
    const bool is_right =
        multiplies_rightly(stream, dtype, generation, 128, 128 / parts, 224 / parts) &&
        multiplies_rightly(stream, dtype, generation, 5, 7, 300 / parts);
    return is_right ? "right" : "wrong";
  };
  const Manifest subject{
      {"code", key_of(split_gemm_source(stream, dtype, generation).manifest).hex}};
  return stream.device().programs().verdict(fmt::format("known answer of gemm {}", dtype), subject,
                                            check) == "right";
}

}  // namespace gpucompute::detail
