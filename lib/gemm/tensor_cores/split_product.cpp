// The host side of kernels/gemm/split_gemm.cl, whose constants and structs are repeated here.
#include "gemm/tensor_cores/split_product.hpp"

#include "runtime/host_copy.hpp"
#include "runtime/local_memory.hpp"

namespace gpucompute::detail {
namespace {

constexpr std::int64_t tile = 128;
constexpr std::int64_t group = 256;
constexpr std::int64_t block_depth = 32;
constexpr std::int64_t lines_per_group = 64;

struct Side {
  std::int64_t offset, batch_stride, line_stride, depth_stride;
  std::int64_t batches, lines, depth, is_conjugated;
  std::int64_t padded_lines = 0, groups = 0, slab = 0;
  std::int64_t exponents = 0, counts = 0, depth_exponents = 0, packed = 0;
};

struct Sides {
  Side a, b;
  std::int64_t balances = 0;
};

struct Job {
  Side a, b;
  std::int64_t offset, batch_stride, row_stride, column_stride, batches;
  std::int64_t slices, blocks_per_slice;
  std::complex<float> alpha, beta;
};

struct Summary {
  std::int32_t is_not_finite;
  std::array<std::int32_t, 2> most_faint, most_lossy;

  /// As in the kernels, which explain it.
  bool keeps_accuracy(std::int64_t k) const {
    const auto lossy = std::int64_t{most_lossy[0]} + most_lossy[1];
    return lossy == 0 || k - most_faint[0] - most_faint[1] >= lossy;
  }
};

std::int64_t parts_of(DType dtype) { return is_complex(dtype) ? 2 : 1; }

class SplitProduct {
 public:
  SplitProduct(Stream& stream, const Product& product, MatrixInstructions generation)
      : stream_(stream),
        product_(product),
        generation_(generation),
        parts_(parts_of(product.c.dtype())),
        splits_(product.c.dtype() != DType::f16),
        blocks_(divide_up(product.k() * parts_, block_depth)) {
    std::int64_t notes = sizeof(Summary) / sizeof(std::int32_t);
    std::int64_t packed = 0;
    const auto describe = [&](const Tensor& matrices, bool is_conjugated,
                              std::int64_t real_lines_each) {
      const Dims shape = distinct_matrices(matrices).shape();
      const Dims strides = matrices.strides();
      Side side = with_groups({matrices.offset(), strides[0], strides[1], strides[2], shape[0],
                               shape[1], shape[2], is_conjugated ? 1 : 0},
                              tile / real_lines_each);
      const auto reserve = [](std::int64_t& used, std::int64_t count) {
        return std::exchange(used, used + count);
      };
      side.exponents = reserve(notes, side.batches * side.lines);
      side.counts = reserve(notes, 2 * side.batches * side.lines);
      side.depth_exponents = reserve(notes, side.depth);
      side.packed = reserve(
          packed, side.batches * side.padded_lines * real_lines_each * blocks_ * (splits_ ? 8 : 4));
      return side;
    };
    sides_.a = describe(product.a, product.conjugates_a, 1);
    sides_.b = describe(product.b.transpose({0, 2, 1}), product.conjugates_b, parts_);
    notes_ = stream.empty({notes}, DType::i32, "gemm");
    packed_ = stream.empty({packed, 16}, DType::u8, "gemm");
  }

  bool run() {
    if (!splits_) {
      over_operands("pack", sides_, as_output(packed_));
      multiply();
      return true;
    }
    for (const bool balances : {false, true}) {
      stream_.zero(notes_);
      if (balances)
        over_operands("scan", {along_depth(sides_.a), along_depth(sides_.b)}, by_value(1));
      sides_.balances = balances ? 1 : 0;
      over_operands("scan", sides_, by_value(0));
      over_operands("pack", sides_, as_output(packed_));
      const auto piece = stream_.staging().take(sizeof(Summary));
      *piece.done = start_copy_to_host(
          stream_, notes_.slice(0, 0, sizeof(Summary) / sizeof(std::int32_t)), piece.memory);
      multiply();  // Does nothing if the summary is bad, and keeps the device busy if it is good.
      wait(*piece.done);
      const auto& summary = *static_cast<const Summary*>(piece.memory);
      if (summary.is_not_finite != 0) return false;
      if (summary.keeps_accuracy(product_.k())) return true;
    }
    return false;
  }

 private:
  void multiply() {
    const auto& c = product_.c;
    const auto tiles =
        product_.batch() * (sides_.a.padded_lines / tile) * (sides_.b.padded_lines * parts_ / tile);
    // Idle compute units take a slice of the depth each, which also shortens the sums.
    const auto wanted = std::max<std::int64_t>(
        std::min(stream_.device().info().compute_units / tiles, blocks_ / 4), 1);
    const auto blocks_per_slice = divide_up(blocks_, wanted);
    const Job job{sides_.a,
                  sides_.b,
                  c.offset(),
                  c.strides()[0],
                  c.strides()[1],
                  c.strides()[2],
                  product_.batch(),
                  divide_up(blocks_, blocks_per_slice),
                  blocks_per_slice,
                  std::complex<float>(product_.alpha),
                  std::complex<float>(product_.beta)};
    const auto pairs = product_.batch() * product_.m() * divide_up(product_.n() * parts_, 2);
    const auto partial =
        stream_.empty({job.slices > 1 ? job.slices * pairs : 0}, DType::c64, "gemm");
    launch("product", tiles * job.slices,
           {as_input(packed_), as_input(notes_), as_output(c), as_output(partial), by_value(job)});
    if (job.slices == 1) return;
    launch("add_slices", divide_up(pairs, group),
           {as_input(partial), as_input(notes_), as_output(c), by_value(job)});
  }

  Side with_groups(Side side, std::int64_t line_multiple) const {
    side.padded_lines = round_up(side.lines, line_multiple);
    const auto bands = side.batches * (side.padded_lines / lines_per_group);
    const auto blocks = divide_up(side.depth * parts_, block_depth);
    // Long slabs need fewer atomics, but there must be work-groups enough to fill the device.
    side.slab =
        std::clamp<std::int64_t>(bands * blocks / 4 / stream_.device().info().compute_units, 1, 8);
    side.groups = bands * divide_up(blocks, side.slab);
    return side;
  }

  /// A side whose scan gives an exponent for each k.
  Side along_depth(Side side) const {
    std::swap(side.lines, side.depth);
    std::swap(side.line_stride, side.depth_stride);
    side.exponents = side.depth_exponents;
    return with_groups(side, lines_per_group);
  }

  void over_operands(std::string_view name, const Sides& sides, const Binding& last) {
    launch(name, sides.a.groups + sides.b.groups,
           {as_input(product_.a), as_input(product_.b), as_output(notes_), by_value(sides), last});
  }

  void launch(std::string_view name, std::int64_t groups, std::initializer_list<Binding> bindings) {
    stream_.launch(kernel(name), linear_range(groups, group), bindings,
                   fmt::format("gemm {}", name));
  }

  std::shared_ptr<CompiledKernel> kernel(std::string_view name) const {
    const auto shortcut =
        fmt::format("split gemm {} {} {}", name, product_.c.dtype(), static_cast<int>(generation_));
    auto& programs = stream_.device().programs();
    return programs.kernel(shortcut, [&] {
      return programs.get(split_gemm_source(stream_, product_.c.dtype(), generation_))
          ->kernel(name);
    });
  }

  Stream& stream_;
  const Product& product_;
  MatrixInstructions generation_;
  std::int64_t parts_;
  bool splits_;
  std::int64_t blocks_;
  Sides sides_{};
  Tensor notes_, packed_;
};

}  // namespace

ProgramSource split_gemm_source(Stream& stream, DType dtype, MatrixInstructions generation) {
  const bool splits = dtype != DType::f16;
  const auto stage_bytes = static_cast<std::uint64_t>(2 * tile * block_depth * (splits ? 4 : 2));
  const auto stages = std::min<std::uint64_t>(usable_local_memory(stream) / stage_bytes, 6);
  if (stages < 3 || stream.device().limits().group_size < group) {
    fail<Unsupported>(
        "gemm: the tensor-core back end needs {} bytes of local memory and {} items in a "
        "work-group, which {} lacks",
        3 * stage_bytes, group, stream.device().info().name);
  }
  auto source = library_source("gemm/split_gemm.cl",
                               {.constants = {{"GENERATION", static_cast<int>(generation)},
                                              {"PARTS", static_cast<int>(parts_of(dtype))},
                                              {"SPLITS", splits},
                                              {"STAGES", static_cast<int>(stages)}}});
  if (generation == MatrixInstructions::wgmma) source.origin = Origin::library_rewritten;
  return source;
}

Microseconds estimate_split_product(const Device& device, const Product& product) {
  // From rates measured on an H100, scaled by the number of compute units.
  const auto parts = parts_of(product.c.dtype());
  const auto rows = static_cast<double>(round_up(product.m(), tile));
  const auto columns = static_cast<double>(round_up(product.n() * parts, tile));
  const auto depths =
      static_cast<double>(product.batch() * round_up(product.k() * parts, block_depth));
  return Microseconds(40 + depths * (rows * columns / 500e3 + (rows + columns) / 1.2e3) /
                               device.info().compute_units);
}

bool multiply_on_tensor_cores(Stream& stream, const Product& product,
                              MatrixInstructions generation) {
  return SplitProduct(stream, product, generation).run();
}

}  // namespace gpucompute::detail
