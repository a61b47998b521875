#include "gemm/clblast/engine.hpp"

#include "gemm/clblast/parameters.hpp"
#include "gemm/clblast/tiling.hpp"
#include "ops/map.hpp"

namespace gpucompute::detail {
namespace {

class ClblastEngine : public GemmEngine {
 public:
  GemmBackend backend() const override { return GemmBackend::clblast; }
  void check_dtype(DType) const override {}

  // A work-group has all of the depth, so few results take as long as many. On a CPU, kernels that
  // are written for work-groups never win.
  std::optional<Microseconds> estimate(const Device& device,
                                       const ProductSize& size) const override {
    if (device.is_cpu()) return std::nullopt;
    const bool is_direct = is_for_direct_kernel(size, usual_indirect_threshold);
    const std::int64_t side = is_direct ? 32 : 64;
    const ProductSize padded{size.dtype, size.batch, round_up(size.m, side), round_up(size.n, side),
                             round_up(size.k, 32)};
    const double terms_of_unit = static_cast<double>(size.batch * padded.m * padded.n) *
                                 (is_complex(size.dtype) ? 4 : 1) / device.info().compute_units;
    const Microseconds of_full_step(terms_of_unit / (is_direct ? 80e3 : 160e3));
    const Microseconds of_lone_step(is_direct ? 0.05 : 0.14);
    return std::max(Microseconds(20) + padded.k * of_full_step + time_of_memory(device, padded),
                    Microseconds(10) + padded.k * of_lone_step);
  }

  void multiply(Stream& stream, const Product& product) override {
    if (product.c.dtype() == DType::f16) return multiply_in_f32(stream, product);
    multiply_with_clblast(stream, product, *clblast_for(stream.device(), product.c.dtype()));
  }

 private:
  /// CLBlast would also add in f16, which loses most of a long sum.
  void multiply_in_f32(Stream& stream, const Product& product) {
    const auto widened = [&](const Tensor& matrices) {
      return eval(stream, cast(distinct_matrices(matrices), DType::f32))
          .broadcast_to(matrices.shape());
    };
    Product wide = product;
    wide.a = widened(product.a);
    wide.b = widened(product.b);
    wide.c = product.beta != 0.0 ? eval(stream, cast(product.c, DType::f32))
                                 : stream.empty(product.c.shape(), DType::f32);
    multiply(stream, wide);
    assign(stream, product.c, wide.c);
  }

  std::shared_ptr<Clblast> clblast_for(Device& device, DType dtype) {
    if (auto known = by_dtype_.find(bytes_of(dtype))) return known;
    auto chosen = std::make_shared<Clblast>(choose_gemm_settings(device, dtype));
    by_dtype_.insert(bytes_of(dtype), chosen);
    return chosen;
  }

  LruCache<std::shared_ptr<Clblast>> by_dtype_{all_dtypes.size()};
};

}  // namespace

std::shared_ptr<GemmEngine> make_clblast_engine() { return std::make_shared<ClblastEngine>(); }

}  // namespace gpucompute::detail
