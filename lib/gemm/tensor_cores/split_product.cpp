// The host side of kernels/gemm/tensor_cores/split_product.cl.
#include "gemm/tensor_cores/split_product.hpp"

#include "gemm/feeders.h"
#include "gemm/instructions.hpp"
#include "gemm/tensor_cores/split_product.h"
#include "runtime/host_copy.hpp"
#include "runtime/local_memory.hpp"

namespace gpucompute::detail {
namespace {

/// A work-group takes one shallow tile after another, and so overlaps their starts and ends. With
/// deep ones, work-groups would drift apart and no longer share operands in the cache.
constexpr std::int64_t most_blocks_of_shallow_tile = 32;

std::int64_t tile_rows(DType dtype) { return SPLIT_TILE / parts_of(dtype); }

/// How a product's work is shared out.
struct SplitTiling {
  SplitTiling(const Device& device, const ProductSize& size)
      : rows(round_up(size.m, tile_rows(size.dtype))),
        columns(round_up(size.n, SPLIT_TILE)),
        blocks(divide_up(size.k * parts_of(size.dtype), BLOCK_DEPTH)) {
    const auto whole = size.batch * (rows / tile_rows(size.dtype)) * (columns / SPLIT_TILE);
    // Idle compute units take a slice of the depth each, which also shortens the sums.
    const auto wanted = std::max(std::min(device.info().compute_units / whole, blocks / 4), 1L);
    blocks_per_slice = divide_up(blocks, wanted);
    slices = divide_up(blocks, blocks_per_slice);
    tiles = slices * whole;
  }

  std::int64_t rows, columns, blocks;  // With their padding.
  std::int64_t blocks_per_slice, slices, tiles;
};

class SplitProduct {
 public:
  SplitProduct(Stream& stream, const Product& product, MatrixInstructions instructions)
      : stream_(stream),
        product_(product),
        instructions_(instructions),
        parts_(parts_of(product.c.dtype())),
        splits_(product.c.dtype() != DType::f16),
        tiling_(stream.device(), product.size()) {
    if (!std::in_range<std::int32_t>(tiling_.tiles))
      throw Declined(Declined::Cause::values, "gemm: tensor_cores takes fewer than 2^31 tiles");
    std::int64_t statistics = SUMMARY_SIZE;
    std::int64_t packed = 0;
    const auto describe = [&](const Tensor& matrices, bool is_conjugated, std::int64_t tile_lines) {
      const Dims shape = distinct_matrices(matrices).shape();
      const Dims strides = matrices.strides();
      Factor factor{};
      factor.offset = matrices.offset();
      std::tie(factor.batch_stride, factor.line_stride, factor.depth_stride) =
          std::tuple(strides[0], strides[1], strides[2]);
      std::tie(factor.batches, factor.lines, factor.depth) =
          std::tuple(shape[0], shape[1], shape[2]);
      factor.is_conjugated = is_conjugated ? 1 : 0;
      factor.padded_lines = round_up(factor.lines, tile_lines);
      const auto reserve = [](std::int64_t& used, std::int64_t count) {
        return std::exchange(used, used + count);
      };
      // A ragged tile reads the exponents of its padding too.
      factor.exponents = reserve(statistics, factor.batches * factor.lines + tile_lines);
      factor.counts = reserve(statistics, 2 * factor.batches * factor.lines);
      factor.depth_exponents = reserve(statistics, factor.depth);
      factor.packed = reserve(
          packed, factor.batches * factor.padded_lines * tiling_.blocks * (splits_ ? 8 : 4));
      return factor;
    };
    factors_.a = describe(product.a, product.conjugates_a, tile_rows(product.c.dtype()));
    factors_.b = describe(transposed(product.b), product.conjugates_b, SPLIT_TILE);
    statistics_ = stream.empty({statistics}, DType::i32, "gemm");
    packed_ = stream.empty({packed, 16}, DType::u8, "gemm");
  }

  bool run() {
    if (!splits_) {
      pack();
      multiply();
      return true;
    }
    for (const bool balances : {false, true}) {
      scan_and_pack(balances);
      const auto piece = stream_.staging().take(SUMMARY_SIZE * sizeof(int));
      *piece.done =
          start_copy_to_host(stream_, statistics_.slice(0, 0, SUMMARY_SIZE), piece.memory);
      multiply();  // Does nothing if the summary is bad, and keeps the device busy if it is good.
      wait(*piece.done);
      const auto* summary = static_cast<const int*>(piece.memory);
      if (summary[NOT_FINITE] != 0) return false;
      if (keeps_accuracy(summary, product_.k())) return true;
    }
    return false;
  }

  Tensor try_once() {
    scan_and_pack(false);
    multiply();
    return statistics_;
  }

 private:
  void scan_and_pack(bool balances) {
    stream_.zero(statistics_);
    if (balances) scan({along_depth(factors_.a), along_depth(factors_.b), 0}, true);
    factors_.balances = balances ? 1 : 0;
    scan(factors_, false);
    pack();
  }

  void multiply() {
    const auto& c = product_.c;
    const std::complex<float> alpha(product_.alpha), beta(product_.beta);
    const ProductJob job{factors_.a,
                         factors_.b,
                         c.offset(),
                         c.strides()[0],
                         c.strides()[1],
                         c.strides()[2],
                         product_.batch(),
                         tiling_.slices,
                         tiling_.blocks_per_slice,
                         {alpha.real(), alpha.imag()},
                         {beta.real(), beta.imag()}};
    const auto partial =
        stream_.empty({job.slices > 1 ? job.slices * c.size() * parts_ : 0}, DType::f32, "gemm");
    const int feeders = instructions_ == MatrixInstructions::wgmma ? FEEDERS : 0;
    auto groups = tiling_.tiles;
    if (job.blocks_per_slice <= most_blocks_of_shallow_tile)
      groups = std::min<std::int64_t>(groups, stream_.device().info().compute_units);
    launch("product", linear_range(groups, SPLIT_GROUP + feeders),
           {as_input(packed_), as_output(statistics_), as_output(c), as_output(partial),
            by_value(job)});
    if (job.slices == 1) return;
    launch("add_slices", linear_range(divide_up(c.size(), SPLIT_GROUP), SPLIT_GROUP),
           {as_input(partial), as_input(statistics_), as_output(c), by_value(job)});
  }

  Factor with_groups(Factor factor, std::int64_t slab_multiple) const {
    const auto bands = factor.batches * (factor.padded_lines / BAND_LINES);
    const auto blocks = divide_up(factor.depth * parts_, BLOCK_DEPTH);
    // Long slabs need fewer atomics, but there must be work-groups enough to fill the device.
    const auto slab = bands * blocks / 4 / stream_.device().info().compute_units;
    factor.slab = round_up(std::clamp<std::int64_t>(slab, 1, 8), slab_multiple);
    factor.groups = bands * divide_up(blocks, factor.slab);
    return factor;
  }

  /// A factor whose scan gives an exponent for each k.
  static Factor along_depth(Factor factor) {
    std::swap(factor.lines, factor.depth);
    std::swap(factor.line_stride, factor.depth_stride);
    factor.exponents = factor.depth_exponents;
    factor.padded_lines = round_up(factor.lines, BAND_LINES);
    return factor;
  }

  void scan(const Factors& factors, bool pools_batches) {
    over_operands("scan", factors, SCAN_SLAB, by_value(pools_batches ? 1 : 0));
  }

  void pack() { over_operands("pack", factors_, 1, as_output(packed_)); }

  void over_operands(std::string_view name, Factors factors, std::int64_t slab_multiple,
                     const Binding& last) {
    for (auto* factor : {&factors.a, &factors.b}) *factor = with_groups(*factor, slab_multiple);
    launch(name, linear_range(factors.a.groups + factors.b.groups, SPLIT_GROUP),
           {as_input(product_.a), as_input(product_.b), as_output(statistics_), by_value(factors),
            last});
  }

  void launch(std::string_view name, const Range& range, std::initializer_list<Binding> bindings) {
    stream_.launch(kernel(name), range, bindings, fmt::format("gemm {}", name));
  }

  std::shared_ptr<CompiledKernel> kernel(std::string_view name) const {
    const auto shortcut = fmt::format("split gemm {} {} {}", name, product_.c.dtype(),
                                      static_cast<int>(instructions_));
    auto& programs = stream_.device().programs();
    return programs.kernel(shortcut, [&] {
      return programs.get(split_product_source(stream_, product_.c.dtype(), instructions_))
          ->kernel(name);
    });
  }

  Stream& stream_;
  const Product& product_;
  MatrixInstructions instructions_;
  std::int64_t parts_;
  bool splits_;
  SplitTiling tiling_;
  Factors factors_{};
  Tensor statistics_, packed_;
};

}  // namespace

ProgramSource split_product_source(Stream& stream, DType dtype, MatrixInstructions instructions) {
  const bool splits = dtype != DType::f16;
  const auto stage_bytes =
      static_cast<std::uint64_t>(tile_rows(dtype) + SPLIT_TILE) * BLOCK_DEPTH * (splits ? 4U : 2U);
  const auto stages = std::min<std::uint64_t>(usable_local_memory(stream) / stage_bytes, 6);
  if (stages < 3 || stream.device().limits().group_size < SPLIT_GROUP) {
    fail<Unsupported>(
        "gemm: the tensor-core back end needs {} bytes of local memory and {} items in a "
        "work-group, which {} lacks",
        3 * stage_bytes, int{SPLIT_GROUP}, stream.device().info().name);
  }
  return pipelined_source("gemm/tensor_cores/split_product.cl",
                          {.constants = {{"PARTS", static_cast<int>(parts_of(dtype))},
                                         {"SPLITS", splits},
                                         {"STAGES", static_cast<int>(stages)}}},
                          instructions);
}

// The costs are fitted to timings of random shapes on an H100.
Microseconds estimate_split_product(const Device& device, const ProductSize& size) {
  const SplitTiling tiling(device, size);
  const bool splits = size.dtype != DType::f16;
  constexpr Microseconds launches{16};
  constexpr std::int64_t start_and_end = 8;  // Of a tile, as more blocks.
  const Microseconds of_block(splits ? 0.475 : 0.18);
  const auto rounds = divide_up(tiling.tiles, device.info().compute_units);
  const auto each = [&](std::int64_t bytes) {
    return static_cast<double>(size.batch) * time_of_bytes(device, bytes);
  };
  const auto operands = each((size.m + size.n) * size.k * item_bytes(size.dtype));
  const auto packed =
      each((tiling.rows + tiling.columns) * tiling.blocks * BLOCK_DEPTH * (splits ? 4 : 2));
  const auto results = each(size.m * size.n * item_bytes(size.dtype));
  auto time = launches + rounds * (tiling.blocks_per_slice + start_and_end) * of_block +
              (splits ? 1 : 0.2) * operands + 2.2 * packed;
  if (tiling.slices > 1) return time + 6 * tiling.slices * results;
  if (!splits) return time + 4 * results;
  return size.c_alignment < 2 * item_bytes(size.dtype) ? time + 0.8 * results : time;
}

bool multiply_on_tensor_cores(Stream& stream, const Product& product,
                              MatrixInstructions instructions) {
  return SplitProduct(stream, product, instructions).run();
}

Tensor try_on_tensor_cores(Stream& stream, const Product& product,
                           MatrixInstructions instructions) {
  return SplitProduct(stream, product, instructions).try_once();
}

}  // namespace gpucompute::detail
