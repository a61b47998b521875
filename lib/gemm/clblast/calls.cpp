#include "gemm/clblast/calls.hpp"

#include "core/key_builder.hpp"
#include "gemm/check.hpp"
#include "gemm/engine.hpp"

namespace gpucompute::detail {
namespace {

/// A small product that CLBlast multiplies with the same kernel as this one.
SampleProduct sample_like(const Product& product, const Settings& settings) {
  const auto threshold = settings.at(indirect_threshold);
  const auto side =
      is_for_direct_kernel(product.size(), threshold) ? 16 : std::max<std::int64_t>(threshold, 16);
  return {.batch = std::min<std::int64_t>(product.batch(), 2),
          .m = side + 3,
          .n = side + 19,
          .k = side + 5,
          .a = {!is_row_major(product.a), product.conjugates_a},
          .b = {!is_row_major(product.b), product.conjugates_b},
          .c_is_by_columns = !is_row_major(product.c)};
}

void run(const Plan& plan, Encoder& encoder, const Product& product) {
  plan.run(encoder, {std::array{&product.a, &product.b, &product.c}});
}

}  // namespace

void Clblast::gemm(Encoder& encoder, const Product& product) {
  KeyBuilder key;
  key.add(layout_of(product.a), layout_of(product.b), layout_of(product.c), product.conjugates_a,
          product.conjugates_b, product.alpha.real(), product.alpha.imag(), product.beta.real(),
          product.beta.imag());
  auto plan = plans_.find(key.bytes());
  if (!plan) {
    auto planned = plan_with_clblast(encoder.device(), product, settings_);
    require_known_answer(encoder.device(), product, planned.code_digest);
    plan = std::make_shared<Plan>(std::move(planned.commands));
    plans_.offer(key.bytes(), plan);
  }
  run(*plan, encoder, product);
}

void Clblast::require_known_answer(Device& device, const Product& product,
                                   const std::string& code_digest) {
  const DType dtype = product.c.dtype();
  const auto sample = sample_like(product, settings_);
  KeyBuilder kind;
  kind.add(dtype, sample.batch, sample.m, sample.a.is_by_columns, sample.a.is_conjugated,
           sample.b.is_by_columns, sample.b.is_conjugated, sample.c_is_by_columns);
  if (checked_.find(kind.bytes())) return;

  const auto multiply = [&](Stream& stream, const Product& of_sample) {
    run(plan_with_clblast(device, of_sample, settings_).commands, stream, of_sample);
  };
  if (!gives_known_answer(device, dtype, std::array{sample},
                          digest(code_digest + std::string(kind.bytes())), multiply)) {
    fail<FailedCheck>("gemm: CLBlast's kernels give a wrong answer in {} on {}. Remedy: {}", dtype,
                      device.info().name, device.driver().remedy_for_wrong_results());
  }
  checked_.insert(kind.bytes(), true);
}

}  // namespace gpucompute::detail
