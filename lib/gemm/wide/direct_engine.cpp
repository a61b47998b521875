// The host side of kernels/gemm/wide/direct_product.cl.
#include "gemm/wide/direct_engine.hpp"

#include "gemm/check.hpp"
#include "gemm/instructions.hpp"
#include "gemm/native/native_product.hpp"
#include "gemm/wide/wide_tile.hpp"
#include "ops/map.hpp"

namespace gpucompute::detail {
namespace {

static_assert(CHUNK_BYTES == widest_row_alignment);

std::int64_t block_depth(DType dtype) { return BLOCK_BYTES / item_bytes(dtype); }

TileShape tile_for(DType dtype) { return dtype == DType::f16 ? wide_tile : wide_double_tile; }

/// What decides a program: the dtype, and which operands run in depth. In f64 both have to.
struct DirectVariant {
  explicit DirectVariant(const Product& product)
      : dtype(product.c.dtype()),
        a(dtype == DType::f64 || is_by_rows(product.a)),
        b(dtype == DType::f64 || !is_by_rows(product.b)) {}

  int order() const { return (a ? 1 : 0) + (b ? 2 : 0); }
  ProgramSource source(Stream& stream, MatrixInstructions instructions) const {
    const Token bytes{std::to_string(item_bytes(dtype))};
    return wide_source(
        stream, "gemm/wide/direct_product.cl", tile_for(dtype),
        {.constants = {{"ELEMENT_BYTES", bytes}, {"A_RUNS_IN_DEPTH", a}, {"B_RUNS_IN_DEPTH", b}}},
        instructions);
  }

  DType dtype;
  bool a, b;
};

/// The matrices themselves if each row is contiguous, starts a chunk and follows the last, and
/// otherwise such a copy.
Tensor with_aligned_rows(Stream& stream, const Tensor& matrices,
                         const std::shared_ptr<CompiledKernel>& align_rows) {
  // Even a single row needs an aligned stride: the zeros that follow it are fetched from an
  // address.
  if (row_alignment(matrices) == CHUNK_BYTES) return matrices;
  const Layout& layout = layout_of(matrices);
  const auto chunk = CHUNK_BYTES / item_bytes(layout.dtype);
  const auto length = layout.shape[2];
  const Tensor distinct = distinct_matrices(matrices);
  const Dims padded = with(distinct.shape(), 2, round_up(length, chunk));
  const Tensor copy = stream.empty(padded, layout.dtype, "gemm").slice(2, 0, length);
  if (layout.strides[2] == 1) {
    const NativeFactor rows = describe_lines(distinct, WIDE_ROWS);
    const auto chunks = product(padded) / chunk;
    const std::array bindings{as_input(distinct), as_output(copy), by_value(rows), by_value(length),
                              by_value(chunks)};
    stream.launch(align_rows, stream.device().striding_range(chunks, WIDE_GROUP), bindings,
                  "gemm align_rows");
  } else {
    assign(stream, copy, distinct);
  }
  return copy.broadcast_to(layout.shape);
}

// These costs are fitted to timings of random shapes on an H100.
Microseconds time_to_copy_operands(const Device& device, const ProductSize& size) {
  const auto copy = [&](std::int64_t lines, bool runs_in_depth, std::int64_t alignment) {
    if (alignment == CHUNK_BYTES && (runs_in_depth || size.dtype == DType::f16))
      return Microseconds();
    return Microseconds(7) + 2 * time_of_memory(device, {size.dtype, size.batch, size.k, lines, 0});
  };
  const auto of_a = copy(size.m, size.a_runs_in_depth, size.a_alignment);
  return size.is_gram ? of_a : of_a + copy(size.n, size.b_runs_in_depth, size.b_alignment);
}

Microseconds time_to_store(const Device& device, const ProductSize& size, std::int64_t slices) {
  if (slices > 1) {
    const ProductSize shares{working_dtype(size.dtype), slices * size.batch, size.m, size.n, 0};
    return Microseconds(10) + 3 * time_of_memory(device, shares);
  }
  // The shorter the runs in which they are stored, the more often the cache writes each sector.
  const auto run =
      std::gcd(std::max(size.c_alignment, item_bytes(size.dtype)), size.n * item_bytes(size.dtype));
  const double passes = run >= CHUNK_BYTES ? 0.5 : run > 2 ? 2.5 : 5.5;
  return passes * time_of_memory(device, {size.dtype, size.batch, size.m, size.n, 0});
}

Tiling sliced_tiling(const Device& device, const ProductSize& size, std::int64_t slices) {
  const TileShape tile = tile_for(size.dtype);
  const auto depth = round_up(divide_up(size.k, slices), block_depth(size.dtype));
  // A byte of f64 takes longer than one of f16.
  const auto line_bytes = depth * (size.dtype == DType::f16 ? 2 : 13);
  return {tile, depth,
          time_of_wide_tiles(device, slices * busy_tiles(size, tile), line_bytes) +
              time_to_copy_operands(device, size) + time_to_store(device, size, slices)};
}

/// Idle compute units take a slice of the depth each, if that repays adding the slices.
Tiling wide_tiling(const Device& device, const ProductSize& size) {
  const auto slices = std::min(device.info().compute_units / busy_tiles(size, tile_for(size.dtype)),
                               size.k / (16 * block_depth(size.dtype)));
  const auto whole = sliced_tiling(device, size, 1);
  const auto sliced = sliced_tiling(device, size, std::max(slices, 1L));
  return sliced.estimate < whole.estimate ? sliced : whole;
}

void multiply_as(Stream& stream, Product product, DirectVariant variant,
                 MatrixInstructions instructions, std::optional<std::int64_t> slices = {}) {
  auto& programs = stream.device().programs();
  const auto kernel = [&](std::string_view name) {
    return programs.kernel(
        fmt::format("direct gemm {} {} {} {}", name, variant.dtype, variant.order(),
                    static_cast<int>(instructions)),
        [&] { return programs.get(variant.source(stream, instructions))->kernel(name); });
  };
  const auto aligned = [&](const Tensor& matrices, bool by_rows) {
    const Tensor rows =
        with_aligned_rows(stream, by_rows ? matrices : transposed(matrices), kernel("align_rows"));
    return by_rows ? rows : transposed(rows);
  };
  const ProductSize size = product.size();
  product.a = aligned(product.a, variant.a);
  product.b = size.is_gram && variant.a == variant.b ? transposed(product.a)
                                                     : aligned(product.b, !variant.b);
  const Tiling tiling =
      slices ? sliced_tiling(stream.device(), size, *slices) : wide_tiling(stream.device(), size);
  const NativeJob job = native_job(product, tiling);
  NativeProduct(stream, product, tiling, {kernel("product"), kernel("add_slices")})
      .run_on(wide_groups(stream, job, job.slices, instructions));
}

bool variant_is_right(Stream& stream, DirectVariant variant, MatrixInstructions instructions) {
  // A whole tile that goes once round all the stages, and ragged ones. Then more tiles than
  // work-groups, with results in pairs, and last a depth that work-groups share.
  std::vector<SampleProduct> samples{
      {1, WIDE_ROWS + 3, WIDE_COLUMNS + 8, 4 * block_depth(variant.dtype) + 5},
      {stream.device().info().compute_units + 2, 9, 10, 5},
      {1, 5, 7, 40 * block_depth(variant.dtype) + 5}};
  // Its results are stored one by one, and mirrored.
  samples.push_back({.batch = 1, .m = 21, .n = 21, .k = 5, .is_gram = variant.a == variant.b});
  for (auto& sample : samples) {
    sample.a.is_by_columns = !variant.a;
    sample.b.is_by_columns = variant.b;
  }
  return gives_known_answer(
      stream.device(), variant.dtype, samples,
      key_of(variant.source(stream, instructions).manifest).hex,
      [&](Stream& own, const Product& sample) { multiply_as(own, sample, variant, instructions); });
}

class DirectEngine : public GemmEngine {
 public:
  explicit DirectEngine(DType dtype) : dtype_(dtype) {}

  GemmBackend backend() const override {
    return dtype_ == DType::f16 ? GemmBackend::direct_f16 : GemmBackend::direct_f64;
  }

  void check_dtype(DType dtype) const override {
    if (dtype != dtype_)
      fail<Unsupported>("gemm: the back end {} takes {}, not {}", to_string(backend()), dtype_,
                        dtype);
  }

  std::optional<Microseconds> estimate(const Device& device,
                                       const ProductSize& size) const override {
    if (size.dtype != dtype_ || !suits_wide_tiles(device, size)) return std::nullopt;
    return wide_tiling(device, size).estimate;
  }

  void multiply(Stream& stream, const Product& product) override {
    if (std::max({product.m(), product.n(), product.k()}) > longest_wide_side)
      throw Declined(Declined::Cause::values,
                     fmt::format("gemm: {} takes no side of over 2^30", to_string(backend())));
    const Product by_rows = with_results_by_rows(product);
    const DirectVariant variant(by_rows);
    const auto is_right = [&](MatrixInstructions instructions) {
      return variant_is_right(stream, variant, instructions);
    };
    multiply_as(stream, by_rows, variant,
                trusted_.find(stream.device(), dtype_, is_right, variant.order()));
  }

 private:
  DType dtype_;
  TrustedInstructions trusted_;
};

}  // namespace

std::shared_ptr<GemmEngine> make_direct_engine(DType dtype) {
  return std::make_shared<DirectEngine>(dtype);
}

void multiply_directly(Stream& stream, const Product& product, MatrixInstructions instructions,
                       std::int64_t slices) {
  const Product by_rows = with_results_by_rows(product);
  multiply_as(stream, by_rows, DirectVariant(by_rows), instructions, slices);
}

}  // namespace gpucompute::detail
