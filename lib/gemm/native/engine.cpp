#include "gemm/native/engine.hpp"

#include "gemm/check.hpp"

namespace gpucompute::detail {
namespace {

bool are_right(Device& device, const NativeVariant& variant, const NativeKernels& kernels) {
  const TileShape& tile = variant.tile;
  const auto depth = tile.has_warps() ? tile.block_depth : 128;
  const bool conjugates = is_complex(variant.dtype);
  // All lanes and two blocks; then the other order, slices, and a Gram matrix if it may meet one.
  const std::array<SampleProduct, 2> samples{
      {{.batch = 1,
        .m = tile.has_warps() ? tile.rows : std::min<std::int64_t>(tile.rows, 7),
        .n = tile.has_warps() ? tile.columns : 35,
        .k = depth + 3,
        .a = {.is_conjugated = conjugates, .format = variant.a},
        .b = {.format = variant.b}},
       {.batch = 2,
        .m = std::min<std::int64_t>(tile.rows, 5),
        .n = 5,
        .k = 2 * depth + 1,
        .a = {.is_by_columns = true, .format = variant.a},
        .b = {.is_by_columns = true, .is_conjugated = conjugates, .format = variant.b},
        .is_gram = tile.rows > 1 && variant.a == variant.b}}};
  return gives_known_answer(device, variant.dtype, samples,
                            key_of(variant.source(device).manifest).hex,
                            [&](Stream& stream, const Product& sample) {
                              NativeProduct(stream, sample, {tile, 2 * depth}, kernels).run();
                            });
}

std::variant<NativeKernels, std::string> build_and_check(Device& device,
                                                         const NativeVariant& variant) {
  try {
    const auto program = device.programs().get(variant.source(device));
    NativeKernels kernels{program->kernel("product"), program->kernel("add_slices")};
    if (are_right(device, variant, kernels)) return kernels;
    return fmt::format("gemm: the native kernels give a wrong answer in {} on this driver",
                       variant.dtype);
  } catch (const Error& error) {
    if (!is_fault_of_the_kernel(error)) throw;
    return error.what();
  }
}

}  // namespace

GemmBackend NativeGemmEngine::backend() const {
  return arithmetic_ == Arithmetic::plain ? GemmBackend::native : GemmBackend::native_tensor_cores;
}

std::optional<Microseconds> NativeGemmEngine::estimate(const Device& device,
                                                       const ProductSize& size) const {
  if (arithmetic_ == Arithmetic::tensor_cores &&
      device.capabilities().matrix_instructions == MatrixInstructions::emulated)
    return std::nullopt;
  const auto tiling = choose_tiling(device, size, arithmetic_);
  return tiling ? std::optional(tiling->estimate) : std::nullopt;
}

NativeProduct NativeGemmEngine::prepare(Stream& stream, const Product& product) {
  auto& device = stream.device();
  Product by_rows = with_results_by_rows(product);
  const auto tiling = choose_tiling(device, by_rows.size(), arithmetic_);
  if (!tiling) {
    throw Declined(Declined::Cause::driver,
                   fmt::format("gemm: the native back ends need {} items in a work-group, and 8 "
                               "KiB of local memory, which {} lacks",
                               int{WARP}, device.info().name));
  }
  const NativeVariant variant(by_rows, tiling->tile, arithmetic_);
  auto checked = checked_.find(variant.key());
  if (!checked) {
    checked = std::make_shared<Checked>(build_and_check(device, variant));
    checked_.insert(variant.key(), checked);
  }
  if (const auto* why_not = std::get_if<std::string>(checked.get()))
    throw Declined(Declined::Cause::driver, *why_not);
  return {stream, std::move(by_rows), *tiling, std::get<NativeKernels>(*checked)};
}

}  // namespace gpucompute::detail
