#include "gemm/check.hpp"

#include <numeric>
#include <random>

#include "gemm/engine.hpp"
#include "runtime/host_copy.hpp"

namespace gpucompute::detail {
namespace {

/// Raise it when the check grows stricter. Kernels are then checked again, but not compiled.
constexpr auto check_version = "2";

/// A view of a contiguous tensor, and the values in that tensor's memory.
struct HostMatrices {
  Tensor view;
  std::vector<std::complex<double>> values = {};
  ImaginaryParts imaginary = {};

  std::complex<double> operator()(std::int64_t batch, std::int64_t row, std::int64_t column) const {
    const Dims& strides = layout_of(view).strides;
    return values.begin()[batch * strides[0] + row * strides[1] + column * strides[2]];
  }
};

std::vector<std::complex<double>> download(Stream& stream, const Tensor& contiguous) {
  std::vector<std::byte> bytes(byte_size(contiguous));
  copy_to_host(stream, contiguous, bytes.data());
  std::vector<std::complex<double>> values;
  Scalar element;
  element.dtype = contiguous.dtype();
  for (auto at = bytes.begin(); at != bytes.end(); at += item_bytes(element.dtype)) {
    std::copy_n(at, size_of(element.dtype), element.bytes.begin());
    values.emplace_back(value_of(element));
  }
  return values;
}

/// It is its own inverse.
Dims storage_order(bool is_by_columns) { return is_by_columns ? Dims{0, 2, 1} : Dims{0, 1, 2}; }

/// Of the random values. Larger integers could overflow an f16 result.
double largest_value(const HostMatrices& matrices) {
  return is_inexact(matrices.view.dtype()) ? 1 : 5;
}

/// Every bit of a value's mantissa is random, so a product that drops the low halves is caught.
HostMatrices random_matrices(Stream& stream, DType result, const Dims& shape,
                             SampleProduct::Operand operand, std::mt19937& random,
                             double first_scale = 1) {
  const auto [dtype, has_imaginary] = operand.format.value_or(StoredFormat{result});
  const Dims order = storage_order(operand.is_by_columns);
  const std::int64_t step = operand.has_gaps ? 2 : 1;
  const Dims part = with(pick(shape, order), -1, step * shape[static_cast<int>(order[2])]);
  const auto stored = stream.empty(concatenate({has_imaginary ? 2 : 1}, part), dtype, "gemm");
  HostMatrices matrices{stored.slice(0, 0, 1).squeeze(0).slice(2, {}, {}, step).transpose(order)};
  const double largest = largest_value(matrices);
  std::uniform_real_distribution<double> uniform(
      kind_of(dtype) == Kind::unsigned_integer ? 0 : -largest, largest);
  auto& values = matrices.values;
  std::vector<std::byte> bytes;
  for (auto left = stored.size(); left > 0; --left) {
    const std::complex drawn{uniform(random), uniform(random)};
    const auto value = convert(Scalar(values.empty() ? first_scale * drawn : drawn), dtype);
    values.emplace_back(value_of(value));
    bytes.insert(bytes.end(), value.bytes.begin(), value.bytes.begin() + item_bytes(dtype));
  }
  copy_to_device(stream, stored, bytes.data());

  if (has_imaginary) matrices.imaginary = product(part);
  for (auto value = values.begin(); value != values.begin() + product(part); ++value) {
    if (has_imaginary) value->imag(value[product(part)].real());
    if (operand.is_conjugated) *value = std::conj(*value);
  }
  return matrices;
}

HostMatrices gram_partner(HostMatrices matrices, bool conjugates) {
  matrices.view = transposed(matrices.view);
  for (auto& value : matrices.values) value = conjugates ? std::conj(value) : value;
  return matrices;
}

/// Over |A| |B|. Without the low halves, f32 on tensor cores would be off by ten times this.
double tolerance_of(DType dtype) { return is_double(dtype) ? 1e-13 : 2e-6; }

struct Scalars {
  std::complex<double> alpha, beta;
};

/// Kernels store their results in one way for a real alpha alone, and in another for the rest.
std::array<Scalars, 2> scalars_to_try(DType dtype) {
  const std::complex<double> i(0, is_complex(dtype) ? 1 : 0);
  return {{{-1, 0}, {0.75 + 0.5 * i, -0.5 + 0.25 * i}}};
}

bool multiplies_rightly(Stream& stream, DType dtype, const SampleProduct& sample, Scalars scalars,
                        const Multiply& multiply) {
  const auto [batch, m, n, k] = std::array{sample.batch, sample.m, sample.n, sample.k};
  std::mt19937 random(1);
  const auto a = random_matrices(stream, dtype, {batch, m, k}, sample.a, random,
                                 sample.has_tiny_value ? 1e-30 : 1);
  const auto b = sample.is_gram ? gram_partner(a, sample.a.is_conjugated != sample.b.is_conjugated)
                                : random_matrices(stream, dtype, {batch, k, n}, sample.b, random);
  const auto old = random_matrices(stream, dtype, {batch, m, n}, {sample.c_is_by_columns}, random);
  try {
    multiply(stream, {a.view, b.view, old.view, sample.a.is_conjugated, sample.b.is_conjugated,
                      scalars.alpha, scalars.beta, a.imaginary, b.imaginary});
  } catch (const Declined&) {
    return false;  // These values are in any engine's range.
  }
  const Tensor result = old.view.transpose(storage_order(sample.c_is_by_columns));
  const HostMatrices c{old.view, download(stream, result)};

  // Of a large sample, the host takes results at a distance that visits all rows and columns.
  constexpr std::int64_t most_terms = 1 << 22;
  auto distance = divide_up(result.size() * k, most_terms);
  while (std::gcd(distance, n) != 1) ++distance;
  const double moduli =
      static_cast<double>(k) * largest_value(a) * largest_value(b) / 4;  // Roughly.
  const double tolerance = tolerance_of(dtype) * moduli;
  const double rounding = dtype == DType::f16 ? 0x1p-10 : 0;  // Of a sum that was made in f32.
  for (std::int64_t at = 0; at < result.size(); at += distance) {
    const auto [matrix, row, column] = std::array{at / (m * n), at / n % m, at % n};
    std::complex<double> sum = 0;
    for (std::int64_t step = 0; step < k; ++step)
      sum += a(matrix, row, step) * b(matrix, step, column);
    const auto expected = scalars.alpha * sum + scalars.beta * old(matrix, row, column);
    const double error = std::abs(c(matrix, row, column) - expected);
    if (!(error <= tolerance + rounding * std::abs(expected))) return false;
  }
  return true;
}

}  // namespace

bool gives_known_answer(Device& device, DType dtype, std::span<const SampleProduct> samples,
                        const std::string& code, const Multiply& multiply) {
  const auto check = [&] {
    Stream stream(device.shared_from_this(), false);
    for (const auto& sample : samples) {
      for (const auto scalars : scalars_to_try(dtype)) {
        if (!multiplies_rightly(stream, dtype, sample, scalars, multiply)) return "wrong";
      }
    }
    return "right";
  };
  return device.programs().verdict(fmt::format("known answer of gemm {}", dtype),
                                   {{"code", code}, {"version", check_version}}, check) == "right";
}

}  // namespace gpucompute::detail
