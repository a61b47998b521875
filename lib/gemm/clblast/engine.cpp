#include "gemm/clblast/engine.hpp"

#include "core/key_builder.hpp"
#include "gemm/check.hpp"
#include "gemm/clblast/parameters.hpp"
#include "gemm/clblast/tiling.hpp"
#include "ops/map.hpp"

namespace gpucompute::detail {
namespace {

/// A small product for which CLBlast takes the same kernels as for this one.
SampleProduct sample_like(const Product& product, const Settings& settings) {
  const auto operand = [](const Tensor& matrices, bool is_conjugated) {
    return SampleProduct::Operand{!is_row_major(matrices), is_conjugated};
  };
  const auto threshold = settings.at(indirect_threshold);
  const double volume =
      static_cast<double>(product.m() * product.n()) * static_cast<double>(product.k());
  const auto side = volume < std::pow(threshold, 3) ? 16 : std::max<std::int64_t>(threshold, 16);
  return {std::min<std::int64_t>(product.batch(), 2),
          side + 3,
          side + 19,
          side + 5,
          operand(product.a, product.conjugates_a),
          operand(product.b, product.conjugates_b)};
}

std::string describe(const SampleProduct& sample) {
  return fmt::format("{}x{}x{}x{} {:d}{:d}{:d}{:d}", sample.batch, sample.m, sample.n, sample.k,
                     sample.a.is_by_columns, sample.a.is_conjugated, sample.b.is_by_columns,
                     sample.b.is_conjugated);
}

bool is_right(Stream& stream, Clblast& clblast, DType dtype, const SampleProduct& sample) {
  const auto code = fmt::format("CLBlast {}, {}, {}", clblast_version(),
                                to_string(clblast.settings()), describe(sample));
  return gives_known_answer(stream, dtype, std::array{sample}, code, [&](const Product& product) {
    multiply_with_clblast(stream, product, clblast);
  });
}

class ClblastEngine : public GemmEngine {
 public:
  GemmBackend backend() const override { return GemmBackend::clblast; }
  void check_dtype(DType) const override {}

  // From rates measured on an H100. A work-group gets 32 x 32 results or more, and all of the
  // depth.
  std::optional<Microseconds> estimate(const Device& device,
                                       const Product& product) const override {
    const auto groups = product.batch() * divide_up(product.m(), 32) * divide_up(product.n(), 32);
    const double waves = std::max(static_cast<double>(groups) / device.info().compute_units, 1.0);
    const auto real_depth =
        static_cast<double>(product.k() * (is_complex(product.c.dtype()) ? 4 : 1));
    return Microseconds(20 + waves * 32 * 32 * real_depth / 80e3);
  }

  void multiply(Stream& stream, const Product& product) override {
    if (product.c.dtype() == DType::f16) return multiply_in_f32(stream, product);
    multiply_with_clblast(stream, product, *trusted_for(stream, product));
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

  std::shared_ptr<Clblast> preferred_for(Device& device, DType dtype) {
    if (auto known = preferred_.find(bytes_of(dtype))) return known;
    auto chosen = std::make_shared<Clblast>(choose_gemm_settings(device, dtype));
    preferred_.insert(bytes_of(dtype), chosen);
    return chosen;
  }

  /// The preferred settings, or else modest ones, if their kernels for such a product are right.
  std::shared_ptr<Clblast> trusted_for(Stream& stream, const Product& product) {
    auto& device = stream.device();
    const DType dtype = product.c.dtype();
    auto clblast = preferred_for(device, dtype);
    const auto sample = sample_like(product, clblast->settings());
    KeyBuilder key;
    key.add(dtype, sample.batch, sample.m, bytes_of(sample.a), bytes_of(sample.b));
    if (auto known = trusted_.find(key.bytes())) return known;

    if (!is_right(stream, *clblast, dtype, sample)) {
      clblast = std::make_shared<Clblast>(made_modest(clblast->settings(), device));
      if (!is_right(stream, *clblast, dtype, sample)) {
        throw Declined(
            Declined::Cause::driver,
            fmt::format(
                "gemm: CLBlast's kernels give a wrong answer in {} on this driver. Remedy: {}",
                dtype, device.driver().remedy_for_wrong_results()));
      }
    }
    trusted_.insert(key.bytes(), clblast);
    return clblast;
  }

  LruCache<std::shared_ptr<Clblast>> preferred_{all_dtypes.size()};
  LruCache<std::shared_ptr<Clblast>> trusted_{256};
};

}  // namespace

std::shared_ptr<GemmEngine> make_clblast_engine() { return std::make_shared<ClblastEngine>(); }

}  // namespace gpucompute::detail
