#include "gemm/native/native_product.hpp"

namespace gpucompute::detail {
namespace {

/// `lines` has the shape (batch, lines, depth).
NativeFactor describe(const Tensor& lines, bool is_conjugated, ImaginaryParts imaginary,
                      std::int64_t tile_lines) {
  const Layout& layout = layout_of(lines);
  return {layout.offset,        layout.strides[0],
          layout.strides[1],    layout.strides[2],
          layout.shape[1],      is_conjugated ? 1 : 0,
          tile_lines,           divide_up(layout.shape[1], tile_lines),
          imaginary.value_or(0)};
}

/// As kernels/gemm/native/operand.cl takes it.
Token format_of(StoredFormat format, DType result) {
  std::string_view kind = is_inexact(format.dtype) ? "FLOATING" : "SIGNED";
  if (kind_of(format.dtype) == Kind::unsigned_integer) kind = "UNSIGNED";
  if (format.dtype == result) kind = "WIDE";
  return {fmt::format("{}, {}, {}", kind, size_of(format.dtype), format.has_imaginary)};
}

/// A CPU's kernels take the tile and the operands' order as arguments.
TileShape largest_of_its_kernel(const TileShape& tile) {
  if (tile.has_warps()) return tile;
  return tile.rows == 1 ? TileShape{1, LONGEST_ROW} : TileShape{MOST_LINES, MOST_LINES};
}

/// Many slices mean few results, so several work-items share each.
Range range_to_add(const Device& device, std::int64_t results, std::int64_t slices) {
  if (device.is_cpu() || slices <= 16) return device.striding_range(results, 64);
  Range range = device.striding_range(results, 16);
  range.global[1] = range.local[1] =
      static_cast<std::size_t>(device.group_size_up_to(MOST_ADDERS)) / range.local[0];
  range.rank = 2;
  return range;
}

}  // namespace

bool is_by_rows(const Tensor& matrices) {
  const auto& [shape, strides] = std::tie(layout_of(matrices).shape, layout_of(matrices).strides);
  return shape[1] == 1 || (shape[2] > 1 && std::abs(strides[2]) <= std::abs(strides[1]));
}

NativeJob native_job(const Product& product, const Tiling& tiling) {
  const Layout& c = layout_of(product.c);
  return {.a = describe(product.a, product.conjugates_a, product.a_imaginary, tiling.tile.rows),
          .b = describe(transposed(product.b), product.conjugates_b, product.b_imaginary,
                        tiling.tile.columns),
          .offset = c.offset,
          .batch_stride = c.strides[0],
          .row_stride = c.strides[1],
          .column_stride = c.strides[2],
          .batches = product.batch(),
          .depth = product.k(),
          .slices = divide_up(product.k(), tiling.slice_depth),
          .slice_depth = tiling.slice_depth,
          .is_gram = product.is_gram() ? 1 : 0,
          .first_group = 0};
}

NativeVariant::NativeVariant(const Product& product, const TileShape& shape, Arithmetic kind)
    : dtype(product.c.dtype()),
      arithmetic(kind),
      tile(largest_of_its_kernel(shape)),
      a_runs_in_depth(shape.has_warps() && is_by_rows(product.a)),
      b_runs_in_depth(shape.has_warps() && !is_by_rows(product.b)),
      a{product.a.dtype(), product.a_imaginary.has_value()},
      b{product.b.dtype(), product.b_imaginary.has_value()} {}

std::string NativeVariant::key() const {
  const auto numbers = [](auto... each) { return std::array{static_cast<int>(each)...}; };
  return std::string(bytes_of(numbers(dtype, arithmetic, a_runs_in_depth, b_runs_in_depth, a.dtype,
                                      a.has_imaginary, b.dtype, b.has_imaginary)))
      .append(bytes_of(tile));
}

ProgramSource NativeVariant::source(const Device& device) const {
  BuildOptions options;
  const auto define = [&](const char* name, auto number) {
    options.constants.emplace(name, Token{std::to_string(static_cast<std::int64_t>(number))});
  };
  options.constants.emplace("REAL", is_double(dtype) ? DType::f64 : DType::f32);
  define("PARTS", parts_of(dtype));
  define("IS_HALF", dtype == DType::f16);
  options.constants.emplace("A_FORMAT", format_of(a, dtype));
  options.constants.emplace("B_FORMAT", format_of(b, dtype));
  if (!tile.has_warps()) {
    define("WIDTH", vector_width(device, dtype));
    return library_source(
        tile.rows == 1 ? "gemm/native/row_product.cl" : "gemm/native/strip_product.cl", options);
  }
  define("TILE_ROWS", tile.rows);
  define("TILE_COLUMNS", tile.columns);
  define("WARP_ROWS", tile.warp_rows);
  define("WARP_COLUMNS", tile.warp_columns);
  define("BLOCK_DEPTH", tile.block_depth);
  if (tile.resident != 0 && device.capabilities().limits_registers)
    options.flags = fmt::format("{}{}", resident_groups_flag, tile.resident);
  define("A_RUNS_IN_DEPTH", a_runs_in_depth);
  define("B_RUNS_IN_DEPTH", b_runs_in_depth);
  define("USES_TENSOR_CORES", arithmetic == Arithmetic::tensor_cores);
  define("GENERATION", device.capabilities().matrix_instructions);
  define("IS_DOUBLE", is_double(dtype));
  return library_source("gemm/native/warp_product.cl", options);
}

Product with_results_by_rows(const Product& product) {
  if (is_by_rows(product.c)) return product;
  return {transposed(product.b), transposed(product.a), transposed(product.c),
          product.conjugates_b,  product.conjugates_a,  product.alpha,
          product.beta,          product.b_imaginary,   product.a_imaginary};
}

NativeProduct::NativeProduct(Stream& stream, Product product, const Tiling& tiling,
                             NativeKernels kernels)
    : stream_(stream),
      product_(std::move(product)),
      kernels_(std::move(kernels)),
      group_size_(tiling.tile.group_size()),
      job_(native_job(product_, tiling)) {
  if (job_.slices == 1) return;
  partial_ =
      stream.empty({job_.slices, product_.c.size()}, working_dtype(product_.c.dtype()), "gemm");
}

void NativeProduct::run(const Tensor& unless) const {
  const auto launch_all = [&]<class Factor>(Factor alpha, Factor beta) {
    const auto& device = stream_.device();
    const auto groups = job_.a.tiles * job_.b.tiles * job_.batches * job_.slices;
    const auto most = (device.limits().launch_size - 1) / group_size_;
    for (NativeJob job = job_; job.first_group < groups; job.first_group += most) {
      const std::array bindings{as_input(product_.a), as_input(product_.b), as_output(product_.c),
                                as_output(partial_),  as_input(unless),     by_value(job),
                                by_value(alpha),      by_value(beta)};
      stream_.launch(kernels_.product,
                     linear_range(std::min(groups - job.first_group, most), group_size_), bindings,
                     "gemm tiles");
    }
    if (!partial_) return;
    const std::array bindings{as_output(product_.c), as_input(partial_), as_input(unless),
                              by_value(job_),        by_value(alpha),    by_value(beta)};
    stream_.launch(kernels_.add_slices, range_to_add(device, product_.c.size(), job_.slices),
                   bindings, "gemm add_slices");
  };
  if (is_double(product_.c.dtype())) return launch_all(product_.alpha, product_.beta);
  launch_all(std::complex<float>(product_.alpha), std::complex<float>(product_.beta));
}

}  // namespace gpucompute::detail
