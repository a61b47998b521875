// The host side of kernels/gemm/wide/half_product.cl.
#include "gemm/wide/half_engine.hpp"

#include "gemm/check.hpp"
#include "gemm/instructions.hpp"
#include "gemm/native/native_product.hpp"
#include "gemm/wide/wide_tile.hpp"
#include "ops/map.hpp"

namespace gpucompute::detail {
namespace {

constexpr std::int64_t chunk_halves = CHUNK_BYTES / 2, block_halves = BLOCK_BYTES / 2;

/// Which of a product's operands run in depth. Each order has a program.
struct OperandOrder {
  explicit OperandOrder(const Product& product)
      : a(is_by_rows(product.a)), b(!is_by_rows(product.b)) {}
  int number() const { return (a ? 1 : 0) + (b ? 2 : 0); }
  bool a, b;
};

ProgramSource half_product_source(Stream& stream, OperandOrder order,
                                  MatrixInstructions instructions) {
  return wide_source(stream, "gemm/wide/half_product.cl",
                     {.constants = {{"A_RUNS_IN_DEPTH", order.a}, {"B_RUNS_IN_DEPTH", order.b}}},
                     instructions);
}

/// The matrices themselves if each row is contiguous and starts a chunk, and otherwise such a copy.
Tensor with_aligned_rows(Stream& stream, const Tensor& matrices) {
  const Layout& layout = layout_of(matrices);
  // Even a single row needs an aligned stride: the zeros that follow it are fetched from an
  // address.
  const bool starts_chunks = is_aligned(matrices, CHUNK_BYTES) &&
                             (layout.strides[0] | layout.strides[1]) % chunk_halves == 0;
  if (starts_chunks && (layout.shape[2] == 1 || layout.strides[2] == 1)) return matrices;
  const Tensor distinct = distinct_matrices(matrices);
  const Dims padded = with(distinct.shape(), 2, round_up(layout.shape[2], chunk_halves));
  const Tensor copy = stream.empty(padded, DType::f16, "gemm").slice(2, 0, layout.shape[2]);
  assign(stream, copy, distinct);
  return copy.broadcast_to(layout.shape);
}

Tensor aligned(Stream& stream, const Tensor& matrices, bool by_rows) {
  return by_rows ? with_aligned_rows(stream, matrices)
                 : transposed(with_aligned_rows(stream, transposed(matrices)));
}

/// Idle compute units take a slice of the depth each.
Tiling wide_tiling(const Device& device, const ProductSize& size) {
  const auto tiles = busy_tiles(size, wide_tile);
  const auto wanted =
      std::max<std::int64_t>(std::min(device.info().compute_units / tiles, size.k / 1024), 1);
  const auto depth = round_up(divide_up(size.k, wanted), block_halves);
  return {
      wide_tile, depth,
      time_of_wide_tiles(device, tiles * wanted, 2 * depth) + Microseconds(wanted > 1 ? 10 : 0)};
}

void multiply_in_order(Stream& stream, Product product, OperandOrder order,
                       MatrixInstructions instructions) {
  auto& programs = stream.device().programs();
  const auto kernel = [&](std::string_view name) {
    return programs.kernel(
        fmt::format("f16 gemm {} {} {}", name, order.number(), static_cast<int>(instructions)),
        [&] {
          return programs.get(half_product_source(stream, order, instructions))->kernel(name);
        });
  };
  const ProductSize size = product.size();
  product.a = aligned(stream, product.a, order.a);
  product.b = size.is_gram && order.a == order.b ? transposed(product.a)
                                                 : aligned(stream, product.b, !order.b);
  NativeProduct(stream, product, wide_tiling(stream.device(), size),
                {kernel("product"), kernel("add_slices")})
      .run();
}

bool order_is_right(Stream& stream, OperandOrder order, MatrixInstructions instructions) {
  // A whole tile that goes once round all the stages, ragged ones, and a depth that work-groups
  // share.
  std::array<SampleProduct, 2> samples{
      {{1, WIDE_ROWS + 3, WIDE_COLUMNS + 2, 4 * block_halves + 5}, {1, 5, 7, 2100}}};
  for (auto& sample : samples) {
    sample.a.is_by_columns = !order.a;
    sample.b.is_by_columns = order.b;
  }
  return gives_known_answer(stream.device(), DType::f16, samples,
                            key_of(half_product_source(stream, order, instructions).manifest).hex,
                            [&](Stream& own, const Product& sample) {
                              multiply_in_order(own, sample, order, instructions);
                            });
}

class DirectHalfEngine : public GemmEngine {
 public:
  GemmBackend backend() const override { return GemmBackend::direct_f16; }

  void check_dtype(DType dtype) const override {
    if (dtype != DType::f16)
      fail<Unsupported>("gemm: the back end direct_f16 takes f16, not {}", dtype);
  }

  std::optional<Microseconds> estimate(const Device& device,
                                       const ProductSize& size) const override {
    if (size.dtype != DType::f16 || !suits_wide_tiles(device, size)) return std::nullopt;
    return wide_tiling(device, size).estimate;
  }

  void multiply(Stream& stream, const Product& product) override {
    const OperandOrder order(with_results_by_rows(product));
    const auto is_right = [&](MatrixInstructions instructions) {
      return order_is_right(stream, order, instructions);
    };
    multiply_f16_directly(stream, product,
                          trusted_.find(stream.device(), DType::f16, is_right, order.number()));
  }

 private:
  TrustedInstructions trusted_;
};

}  // namespace

std::shared_ptr<GemmEngine> make_direct_f16_engine() {
  return std::make_shared<DirectHalfEngine>();
}

void multiply_f16_directly(Stream& stream, const Product& product,
                           MatrixInstructions instructions) {
  const Product by_rows = with_results_by_rows(product);
  multiply_in_order(stream, by_rows, OperandOrder(by_rows), instructions);
}

}  // namespace gpucompute::detail
