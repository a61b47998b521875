#include "support/gemm_oracle.hpp"

#include <cblas.h>

#include "core/shape.hpp"

namespace test {
namespace {

Host moduli(Host host) {
  for (auto& value : host.values) value = std::abs(value);
  return host;
}

Host blas(Host a, Host b, Host c, const gc::GemmOptions& options, cdouble alpha, cdouble beta) {
  constexpr std::array ops{CblasNoTrans, CblasTrans, CblasConjTrans};
  const auto length = [](const Host& host, int axis) { return static_cast<int>(host.shape[axis]); };
  const auto matrix = [](Host& host, Dims index) { return &host[index]; };
  for (const auto& index : indices(gc::detail::with(gc::detail::with(c.shape, -1, 1), -2, 1))) {
    cblas_zgemm(CblasRowMajor, ops.at(static_cast<std::size_t>(options.op_a)),
                ops.at(static_cast<std::size_t>(options.op_b)), length(c, -2), length(c, -1),
                length(a, options.op_a == gc::Op::none ? -1 : -2), &alpha, matrix(a, index),
                length(a, -1), matrix(b, index), length(b, -1), &beta, matrix(c, index),
                length(c, -1));
  }
  return c;
}

}  // namespace

boost::unit_test::precondition needs_room_for_tensor_cores() {
  return needs("96 KiB of local memory", [](const gc::DeviceInfo& device) {
    return device.local_memory_bytes >= 96 << 10 || device.platform == "NVIDIA CUDA";
  });
}

double GemmFixture::gemm_error(const Tensor& a, const Tensor& b, const gc::GemmOptions& options) {
  return gemm_error(a, b, options, [&] { return queue.gemm(a, b, options); });
}

double GemmFixture::gemm_error(const Tensor& a, const Tensor& b, const gc::GemmOptions& options,
                               const std::function<Tensor()>& multiply) {
  const Host left = to_host(a);
  const Host right = to_host(b);
  const auto before = options.beta != 0.0 ? std::optional(to_host(options.out)) : std::nullopt;
  const Host actual = to_host(multiply());
  const Host c = before.value_or(Host(actual.shape));
  const Host exact = blas(left, right, c, options, options.alpha, options.beta);
  const Host bound = blas(moduli(left), moduli(right), moduli(c), options, std::abs(options.alpha),
                          std::abs(options.beta));
  double worst = 0;
  for (std::size_t at = 0; at < exact.values.size(); ++at) {
    const double error =
        std::abs(actual.values[at] - exact.values[at]) / (bound.values[at].real() + 1e-300);
    worst = std::isnan(error) ? INFINITY : std::max(worst, error);
  }
  return worst;
}

}  // namespace test
