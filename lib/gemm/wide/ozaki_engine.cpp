// The host side of kernels/gemm/wide/ozaki.cl.
#include "gemm/wide/ozaki_engine.hpp"

#include "gemm/check.hpp"
#include "gemm/instructions.hpp"
#include "gemm/wide/moduli.hpp"
#include "gemm/wide/wide_tile.hpp"
#include "ops/reduce.hpp"

namespace gpucompute::detail {
namespace {

/// A longer sum of products of two i8 could overflow an i32.
constexpr std::int64_t deepest = (1 << 17) - 1;

ProgramSource ozaki_source(Stream& stream, DType dtype, MatrixInstructions instructions) {
  auto constants = residue_constants(dtype);
  constants.emplace("PARTS", static_cast<int>(parts_of(dtype)));
  return wide_source(stream, "gemm/wide/ozaki.cl", wide_tile, {.constants = std::move(constants)},
                     instructions);
}

/// A or B, as lines along the last axis, with its scratch.
struct ResidueOperand {
  ResidueOperand(Stream& stream, const Tensor& batch)
      : lines(distinct_matrices(batch)),
        planes(stream.empty(
            {residue_planes(lines.dtype()) + 1,
             lines.size() / lines.shape()[2] * round_up(lines.shape()[2], BLOCK_BYTES) / 4},
            DType::i32, "gemm")) {
    const Expr squares = is_complex(lines.dtype())
                             ? make_complex(square(real(lines)), square(imag(lines)))
                             : square(lines);
    energies = reduce(stream, Reduction::sum, squares, {.axes = {-1}});
  }

  Tensor lines, planes, energies;
};

bool residues_are_right(Stream& stream, DType dtype, MatrixInstructions instructions) {
  // A whole tile that goes once round all the stages, and more tiles than work-groups.
  const SampleProduct whole{.batch = 1,
                            .m = WIDE_ROWS,
                            .n = WIDE_COLUMNS,
                            .k = 4 * BLOCK_BYTES + 5,
                            .a = {.is_conjugated = is_complex(dtype)}};
  std::vector samples{whole};
  if (const auto more = stream.device().info().compute_units / residue_planes(dtype); more > 0)
    samples.push_back({more + 1, 3, 5, whole.k});
  const auto multiply = [&](Stream& own, const Product& sample) {
    try_with_residues(own, sample, instructions);
    if (sample.batch() > 1) return;
    // So few terms must be refused. If they are not, they spoil the result.
    own.zero(sample.b.slice(1, 16, {}));
    try_with_residues(own, sample, instructions);
  };
  return gives_known_answer(stream.device(), dtype, samples,
                            key_of(ozaki_source(stream, dtype, instructions).manifest).hex,
                            multiply);
}

class OzakiEngine : public GemmEngine {
 public:
  explicit OzakiEngine(std::shared_ptr<NativeGemmEngine> plain) : plain_(std::move(plain)) {}

  GemmBackend backend() const override { return GemmBackend::ozaki; }

  void check_dtype(DType dtype) const override {
    if (!is_double(dtype))
      fail<Unsupported>("gemm: the back end ozaki takes f64 and c128, not {}", dtype);
  }

  std::optional<Microseconds> estimate(const Device& device,
                                       const ProductSize& size) const override {
    if (!is_double(size.dtype) || !suits_wide_tiles(device, size) || size.k > deepest ||
        std::min({size.m, size.n, size.k}) <= WIDE_ROWS)
      return std::nullopt;
    const auto planes = residue_planes(size.dtype) + 1;
    // An operand is read twice, and each of its planes is written. A result's are written and read.
    const auto bytes =
        static_cast<double>(size.batch * ((size.m + size.n) * size.k + size.m * size.n)) *
        static_cast<double>(2 * item_bytes(size.dtype) + planes);
    return time_of_wide_tiles(device, planes * busy_tiles(size, wide_tile), size.k) +
           Microseconds(40 + bytes / 15e3 / device.info().compute_units);
  }

  void multiply(Stream& stream, const Product& product) override {
    const NativeProduct otherwise = plain_->prepare(stream, product);
    if (product.k() > deepest || std::max(product.m(), product.n()) > longest_wide_side)
      return otherwise.run();
    const DType dtype = product.c.dtype();
    const auto is_right = [&](MatrixInstructions instructions) {
      return residues_are_right(stream, dtype, instructions);
    };
    otherwise.run(
        try_with_residues(stream, product, trusted_.find(stream.device(), dtype, is_right)));
  }

 private:
  std::shared_ptr<NativeGemmEngine> plain_;
  TrustedInstructions trusted_;
};

}  // namespace

std::shared_ptr<GemmEngine> make_ozaki_engine(std::shared_ptr<NativeGemmEngine> plain) {
  return std::make_shared<OzakiEngine>(std::move(plain));
}

Tensor try_with_residues(Stream& stream, const Product& given, MatrixInstructions instructions) {
  const Product product = with_results_by_rows(given);
  const DType dtype = product.c.dtype();
  auto& programs = stream.device().programs();
  const auto launch = [&](std::string_view name, const Range& range,
                          std::initializer_list<Binding> bindings) {
    const auto kernel = programs.kernel(
        fmt::format("ozaki gemm {} {} {}", name, dtype, static_cast<int>(instructions)),
        [&] { return programs.get(ozaki_source(stream, dtype, instructions))->kernel(name); });
    stream.launch(kernel, range, bindings, fmt::format("gemm ozaki {}", name));
  };

  const NativeJob job = native_job(product, {wide_tile, product.k()});
  const auto tiles = tiles_in_slice(job);
  const auto planes = residue_planes(dtype);
  const Tensor residues =
      stream.empty({planes, tiles, wide_tile.rows, wide_tile.columns}, DType::u8, "gemm");
  const ResidueOperand a(stream, product.a), b(stream, transposed(product.b));
  Tensor verdict = stream.empty({int{OZAKI_VERDICT_SIZE}}, DType::i32, "gemm");
  const auto checkers = wide_groups(stream, job, 1, instructions);
  const auto multipliers = wide_groups(stream, job, planes, instructions);
  stream.zero(verdict);

  for (const auto& [operand, factor] : {std::tie(a, job.a), std::tie(b, job.b)}) {
    const auto words = operand.planes.shape()[1];
    launch("pack", stream.device().striding_range(words, WIDE_GROUP),
           {as_input(operand.lines), as_input(operand.energies), as_output(operand.planes),
            as_output(verdict), by_value(factor), by_value(job.depth), by_value(words)});
  }
  launch("check", checkers.range,
         {as_input(a.planes), as_input(b.planes), as_output(verdict), by_value(job),
          as_output(checkers.scratch)});
  launch("product", multipliers.range,
         {as_input(a.planes), as_input(b.planes), as_input(verdict), as_output(residues),
          by_value(job), as_output(multipliers.scratch)});
  launch("combine", linear_range(tiles * COMBINERS, WIDE_GROUP),
         {as_input(residues), as_input(a.energies), as_input(b.energies), as_output(verdict),
          as_output(product.c), by_value(job), by_value(product.alpha), by_value(product.beta)});
  return verdict;
}

}  // namespace gpucompute::detail
