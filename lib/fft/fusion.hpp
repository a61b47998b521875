// A step whose kernels also compute the formulas before and after it.
#pragma once

#include <optional>

#include "core/reduction.hpp"
#include "fft/plan/request.hpp"
#include "runtime/encoder.hpp"

namespace gpucompute::detail {

/// All that a fused step's kernels depend on, besides the formulas.
struct Fusion {
  /// How an end of the step meets memory. A formula's operands lie closest together along the
  /// lines, or across them.
  enum class Reach : std::uint8_t { dense, along, across };
  struct End {
    Reach reach = Reach::dense;
    /// The input is shorter than the lines, and padded with zeros, or the output is a part of them.
    bool has_window = false;
    bool is_formula() const { return reach != Reach::dense; }
  };
  /// Which of the output's values the kernel combines, and does not store.
  enum class Totals : std::uint8_t { none, of_lines, of_arrays };
  /// Whether two passes share a launch: the step's own, or its only one and that of a plain step.
  enum class Chained : std::uint8_t { no, own_passes, after_neighbour, before_neighbour };

  /// Out of place, with no offsets. Its `outer` matters only beside that of a neighbour.
  Step step;
  /// A round trip: a formula takes the spectrum, and the opposite transform takes its result.
  bool turns = false;
  End input = {}, output = {};
  Totals totals = Totals::none;
  std::uint8_t total_bytes = 0;  // Of each, under `of_arrays`.
  Chained chained = Chained::no;
  /// Whether the first pass of a chain may leave its result where the second's goes, in `out` or
  /// `far_end`, as a dense array. That spares the cache a slot of scratch.
  bool chains_through_output = false;
  std::array<std::uint8_t, 7> no_padding = {};  // Up to the alignment of a Step.
  Step neighbour = {};  // Along another axis, in the same direction, and likewise out of place.

  bool has_neighbour() const { return chained > Chained::own_passes; }
  /// The parts of the batch that can be transformed apart.
  std::int64_t arrays() const {
    return has_neighbour() ? std::min(step.outer, neighbour.outer) : step.outer;
  }
  /// Of the step's whole batch, at an end that is complex.
  std::int64_t complex_bytes() const {
    const auto lines = step.kind == StepKind::r2c ? step.output() : step.input();
    return step.elements(lines) * item_bytes(lines.dtype);
  }
  void set_arrays(std::int64_t count) {
    const auto before = arrays();
    for (auto* outer : {&step.outer, &neighbour.outer}) *outer = *outer / before * count;
  }

  Step way_back() const {
    Step back = step;
    back.is_inverse = !step.is_inverse;
    if (step.kind == StepKind::r2c) back.kind = StepKind::c2r;
    return back;
  }
  Step last_step() const { return turns ? way_back() : step; }
};

static_assert(std::has_unique_object_representations_v<Fusion>, "its bytes are a key");

/// A formula of a transform's values, which it loads from the placeholder `carried`.
struct Sequel {
  Tensor carried;
  Expr formula;
};

/// Memory that no tensor owns. Formulas load it from the placeholder.
struct FusedTable {
  Tensor placeholder;
  cl::Buffer memory;
};

/// What goes through a fused step. The shapes differ only along `axis`. The axes before that are
/// the step's `outer`, and those after it its `inner`. A dense end is just a contiguous tensor.
struct FusedJob {
  int axis;
  Expr input;
  double factor = 1;  // Of the first transform.
  std::optional<Sequel> turn = {};
  double factor_back = 1;
  Sequel output;
  std::int64_t first = 0;  // Where that starts along the axis.
  Tensor out = {};         // Unset if there are totals.
  std::vector<FusedTable> tables = {};
  /// What a neighbour reads in place of `input`, or writes in place of `out`. Those only give
  /// shapes then, and `factor` includes the neighbour's.
  Tensor far_end = {};
  std::string_view label = {};  // Of all launches. If it is empty, each names its formulas.

  Reduction reduction = Reduction::sum;
  Dims place_strides = {};  // For argmin and argmax.
  int reduced_axes = 0;     // Under `of_arrays`, the leading axes that the totals may run over.
};

/// They have the job's axes, with fewer elements on those that they have begun to reduce.
struct FusedTotals {
  Tensor values, places;
};

/// Threads and queues may share one. The commands use its tables, so it must outlive their plan.
class FusedStep {
 public:
  virtual ~FusedStep() = default;
  virtual FftAxisInfo info() const = 0;
  virtual std::uint64_t table_bytes() const = 0;
  /// Equal for kernels that differ in their formulas at most.
  virtual std::string code_digest() const = 0;
  /// Whether the formulas fit its kernels.
  virtual bool takes(const Device& device, const FusedJob& job) const = 0;
  /// Compiles the kernels for these formulas, if they are new. A job with an `out` is stored,
  /// whatever totals the step was made for.
  virtual FusedTotals encode(Encoder& encoder, const FusedJob& job) = 0;
};

}  // namespace gpucompute::detail
