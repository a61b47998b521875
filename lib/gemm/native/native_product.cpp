#include "gemm/native/native_product.hpp"

#include "core/inline_vector.hpp"
#include "gemm/native/warp_tiling.hpp"

namespace gpucompute::detail {
namespace {

/// As kernels/gemm/native/operand.cl takes it.
Token format_of(StoredFormat format, DType result) {
  std::string_view kind = is_inexact(format.dtype) ? "FLOATING" : "SIGNED";
  if (kind_of(format.dtype) == Kind::unsigned_integer) kind = "UNSIGNED";
  if (format.dtype == result) kind = "WIDE";
  return {fmt::format("{}, {}, {}", kind, size_of(format.dtype), format.has_imaginary)};
}

/// A CPU's kernels take the tile and the operands' order as arguments.
TileShape largest_of_its_kernel(const TileShape& tile) {
  if (!tile.is_for_cpu()) return tile;
  return tile.rows == 1 ? TileShape{1, LONGEST_ROW} : TileShape{MOST_LINES, MOST_LINES};
}

/// Only what the tile's kernel is compiled for.
NativeVariant::Operand as_seen_by(const TileShape& tile, const Tensor& lines,
                                  ImaginaryParts imaginary) {
  const bool runs_in_depth = tile.is_for_cpu() || is_by_rows(lines);
  const int nearest = runs_in_depth ? 2 : 1;
  const bool is_dense = lines.strides()[nearest] == 1 || lines.shape()[nearest] == 1;
  return {{lines.dtype(), imaginary.has_value()}, runs_in_depth, !tile.is_for_cpu() && is_dense};
}

/// Of one matrix. Idle tiles of a Gram matrix leave some compute units with less work than others,
/// which only matters when tiles are few. Only then is it cheap to count past them.
std::int64_t launched_tiles(const Product& product, const TileShape& tile) {
  ProductSize one{product.c.dtype(), 1, product.m(), product.n(), product.k()};
  one.is_gram = one.m <= MOST_COUNTED_ROWS * tile.rows && product.is_gram();
  return busy_tiles(one, tile);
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

NativeFactor describe_lines(const Tensor& lines, std::int64_t tile_lines, bool is_conjugated,
                            ImaginaryParts imaginary) {
  const Layout& layout = layout_of(lines);
  return {layout.offset,        layout.strides[0],
          layout.strides[1],    layout.strides[2],
          layout.shape[1],      is_conjugated ? 1 : 0,
          tile_lines,           divide_up(layout.shape[1], tile_lines),
          imaginary.value_or(0)};
}

NativeJob native_job(const Product& product, const Tiling& tiling) {
  const Layout& c = layout_of(product.c);
  return {
      .a = describe_lines(product.a, tiling.tile.rows, product.conjugates_a, product.a_imaginary),
      .b = describe_lines(transposed(product.b), tiling.tile.columns, product.conjugates_b,
                          product.b_imaginary),
      .offset = c.offset,
      .batch_stride = c.strides[0],
      .row_stride = c.strides[1],
      .column_stride = c.strides[2],
      .batches = product.batch(),
      .depth = product.k(),
      .slices = divide_up(product.k(), tiling.slice_depth),
      .slice_depth = tiling.slice_depth,
      .is_gram = product.is_gram() ? 1 : 0,
      .tiles = launched_tiles(product, tiling.tile),
      .first_group = 0};
}

NativeVariant::NativeVariant(const Product& product, const TileShape& shape, Arithmetic kind)
    : dtype(product.c.dtype()),
      arithmetic(kind),
      tile(largest_of_its_kernel(shape)),
      a(as_seen_by(shape, product.a, product.a_imaginary)),
      b(as_seen_by(shape, transposed(product.b), product.b_imaginary)) {}

std::string NativeVariant::key() const {
  const auto numbers = [](auto... each) { return std::array{static_cast<int>(each)...}; };
  const auto of = [&](const Operand& one) {
    return numbers(one.format.dtype, one.format.has_imaginary, one.runs_in_depth, one.is_dense);
  };
  return std::string(bytes_of(numbers(dtype, arithmetic)))
      .append(bytes_of(of(a)))
      .append(bytes_of(of(b)))
      .append(bytes_of(tile));
}

ProgramSource NativeVariant::source(const Device& device) const {
  BuildOptions options;
  const auto define = [&](const std::string& name, auto number) {
    options.constants.emplace(name, Token{std::to_string(static_cast<std::int64_t>(number))});
  };
  options.constants.emplace("REAL", is_double(dtype) ? DType::f64 : DType::f32);
  define("PARTS", parts_of(dtype));
  define("IS_HALF", dtype == DType::f16);
  options.constants.emplace("A_FORMAT", format_of(a.format, dtype));
  options.constants.emplace("B_FORMAT", format_of(b.format, dtype));
  if (tile.is_for_cpu()) {
    define("WIDTH", vector_width(device, dtype));
    return library_source(
        tile.rows == 1 ? "gemm/native/row_product.cl" : "gemm/native/strip_product.cl", options);
  }
  define("B_RUNS_IN_DEPTH", b.runs_in_depth);
  define("GENERATION", device.capabilities().matrix_instructions);
  options.flags = flag_for_resident_groups(device.capabilities(), tile.resident);
  if (tile.has_teams()) {
    define("TEAM", tile.team);
    define("TEAMS", tile.columns / tile.team_columns);
    define("TEAM_COLUMNS", tile.team_columns);
    define("AT_ONCE", tile.block_depth / tile.team);
    define("A_IS_DENSE", a.is_dense);
    define("B_IS_DENSE", b.is_dense);
    return library_source("gemm/native/team_product.cl", options);
  }
  define("TILE_ROWS", tile.rows);
  define("TILE_COLUMNS", tile.columns);
  define("WARP_ROWS", tile.warp_rows);
  define("WARP_COLUMNS", tile.warp_columns);
  define("BLOCK_DEPTH", tile.block_depth);
  define("A_RUNS_IN_DEPTH", a.runs_in_depth);
  const auto is_copied = [&](const Operand& operand) {
    return operand.is_dense && operand.format.dtype == dtype &&
           copies_values(device, dtype, arithmetic);
  };
  define("A_IS_COPIED", is_copied(a));
  define("B_IS_COPIED", is_copied(b));
  define("USES_TENSOR_CORES", arithmetic == Arithmetic::tensor_cores);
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
  const auto groups = job_.slices * tiles_in_slice(job_);
  const auto most = (stream_.device().limits().launch_size - 1) / group_size_;
  for (NativeJob job = job_; job.first_group < groups; job.first_group += most)
    launch_tiles(job, linear_range(std::min(groups - job.first_group, most), group_size_), unless);
  add_slices(unless);
}

void NativeProduct::run_on(const ResidentGroups& groups) const {
  launch_tiles(job_, groups.range, {}, {as_output(groups.scratch)});
  add_slices({});
}

std::array<Binding, 6> NativeProduct::result_bindings(const NativeJob& job, const Binding& partial,
                                                      const Tensor& unless) const {
  const bool is_wide = is_double(product_.c.dtype());
  return {as_output(product_.c),
          partial,
          as_input(unless),
          by_value(job),
          is_wide ? by_value(product_.alpha) : by_value(narrow_alpha_),
          is_wide ? by_value(product_.beta) : by_value(narrow_beta_)};
}

void NativeProduct::launch_tiles(const NativeJob& job, const Range& range, const Tensor& unless,
                                 std::initializer_list<Binding> more) const {
  InlineVector<Binding, max_bindings> bindings;
  for (const auto* operand : {&product_.a, &product_.b}) bindings.push_back(as_input(*operand));
  for (const auto& binding : result_bindings(job, as_output(partial_), unless))
    bindings.push_back(binding);
  for (const auto& binding : more) bindings.push_back(binding);
  stream_.launch(kernels_.product, range, bindings, "gemm tiles");
}

void NativeProduct::add_slices(const Tensor& unless) const {
  if (!partial_) return;
  const auto bindings = result_bindings(job_, as_input(partial_), unless);
  stream_.launch(kernels_.add_slices,
                 range_to_add(stream_.device(), product_.c.size(), job_.slices), bindings,
                 "gemm add_slices");
}

}  // namespace gpucompute::detail
