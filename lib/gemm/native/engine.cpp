#include "gemm/native/engine.hpp"

#include "gemm/check.hpp"

namespace gpucompute::detail {
namespace {

bool are_right(Device& device, const NativeVariant& variant, const NativeKernels& kernels) {
  const TileShape& tile = variant.tile;
  const bool is_row_on_cpu = tile.is_for_cpu() && tile.rows == 1;
  std::int64_t depth = tile.is_for_cpu() ? 128 : tile.block_depth;
  if (is_row_on_cpu) depth = LONG_COLUMN / 4;  // Twice this is a long column even in f16.
  const bool conjugates = is_complex(variant.dtype);
  const auto stored_as = [&](const NativeVariant::Operand& one, bool is_by_columns,
                             bool is_conjugated) {
    return SampleProduct::Operand{is_by_columns, is_conjugated, one.format,
                                  !one.is_dense && !tile.is_for_cpu()};
  };
  // All lanes, and enough blocks to fill a stage again.
  const SampleProduct whole{
      .batch = 1,
      .m = tile.is_for_cpu() ? std::min<std::int64_t>(tile.rows, 7) : tile.rows,
      .n = tile.is_for_cpu() ? 35 : tile.columns,
      .k = 2 * depth + 3,
      .a = stored_as(variant.a, !variant.a.runs_in_depth, conjugates),
      .b = stored_as(variant.b, variant.b.runs_in_depth, false)};
  // A Gram matrix if the kernel may meet one, and on a CPU the other order.
  const SampleProduct sliced{
      .batch = 2,
      .m = std::min<std::int64_t>(tile.rows, 5),
      .n = is_row_on_cpu ? whole.n : 5,
      .k = 3 * depth + 1,
      .a = stored_as(variant.a, whole.a.is_by_columns != tile.is_for_cpu(), false),
      .b = stored_as(variant.b, whole.b.is_by_columns != tile.is_for_cpu(), conjugates),
      .is_gram = tile.rows > 1 && variant.a == variant.b};
  // A slice for each term, so that all adders load more than once.
  const SampleProduct scattered{.batch = 1, .m = 1, .n = 3, .k = 271, .a = whole.a, .b = whole.b};
  std::vector samples{whole, sliced, scattered};
  if (tile.has_warps()) {
    // Ragged tiles that store their own results, the first of them after starting again.
    auto& ragged = samples.emplace_back(sliced);
    ragged.batch = 1;
    ragged.m = ragged.n = tile.rows + 3;
    ragged.k = 5;
    ragged.has_tiny_value = true;
  }
  const auto multiply = [&](Stream& stream, const Product& sample) {
    NativeProduct(stream, sample, {tile, sample.k() == scattered.k ? 1 : 3 * depth}, kernels).run();
  };
  return gives_known_answer(device, variant.dtype, samples,
                            key_of(variant.source(device).manifest).hex, multiply);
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

std::optional<Tiling> NativeGemmEngine::tiling_of(const Device& device,
                                                  const ProductSize& size) const {
  const std::array<std::int64_t, 8> key{static_cast<int>(size.dtype),
                                        size.batch,
                                        size.m,
                                        size.n,
                                        size.k,
                                        size.is_gram ? 1 : 0,
                                        size.narrow_elements,
                                        size.b_runs_in_depth ? 1 : 0};
  if (const auto known = tilings_.find(bytes_of(key))) return *known;
  const auto chosen = choose_tiling(device, size, arithmetic_);
  tilings_.insert(bytes_of(key), std::make_shared<std::optional<Tiling>>(chosen));
  return chosen;
}

std::optional<Microseconds> NativeGemmEngine::estimate(const Device& device,
                                                       const ProductSize& size) const {
  if (arithmetic_ == Arithmetic::tensor_cores &&
      device.capabilities().matrix_instructions == MatrixInstructions::emulated)
    return std::nullopt;
  const auto tiling = tiling_of(device, size);
  return tiling ? std::optional(tiling->estimate) : std::nullopt;
}

NativeProduct NativeGemmEngine::prepare(Stream& stream, const Product& product) {
  auto& device = stream.device();
  Product by_rows = with_results_by_rows(product);
  const auto tiling = tiling_of(device, by_rows.size());
  if (!tiling) {
    throw Declined(Declined::Cause::driver,
                   fmt::format("gemm: the native back ends need {} items in a work-group, and 16 "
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
