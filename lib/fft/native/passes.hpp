// A step as passes: kernels that each read the whole array and write it.
//
// A line of length n * m is a matrix of n rows and m columns. The first pass transforms the
// columns, multiplies bin k of column c by w^(k c), and writes the matrix transposed. What is left
// is a transform of length m down the new columns, which ends in natural order, and may be split
// again.
//
// The columns of a real line are real, so the first pass keeps bins 0 to n / 2 only. The last pass
// then finds the other half of the wanted bins past the middle, as their conjugates. The way back
// runs the same passes backward.
//
// A round trip turns in its last pass, and then runs the others backward.
#pragma once

#include <array>

#include "fft/fusion.hpp"
#include "fft/native/group_fit.hpp"
#include "fft/native/pass.h"
#include "fft/native/split.hpp"

namespace gpucompute::detail::native {

enum class Values {
  complex,
  real,
  pairs,   // Real, and taken two at a time as one complex value.
  folded,  // Of a real signal's spectrum, which is stored up to its middle.
};

/// Along a line if its values are contiguous, and else across the lanes.
enum class Access { along, across };

enum class Buffer { input, output, scratch, second_scratch };

/// What a pass reads, or what it writes.
struct Operand {
  Buffer buffer = Buffer::input;
  Values values;
  std::int64_t count;   // In a line; a pair is one.
  Placement placement;  // Of a formula, that of the dense array in its place.
  Fusion::End end = {};

  bool is_real() const { return values == Values::real || values == Values::pairs; }
  bool is_contiguous() const;
  Access access() const;
};

enum class Twiddles { none, on_input, on_output };

struct Pass {
  LinePlan line;
  std::array<std::int64_t, 3> counts;  // Of lines, on each of their axes.
  Operand input, output;
  Twiddles twiddles = Twiddles::none;
  std::int64_t twiddle_period = 1;
  std::size_t column_axis = MIDDLE_AXIS;   // The one that counts the matrix's columns.
  std::size_t array_axis = OUTER_AXIS;     // The one that is the step's `outer`.
  std::int64_t edge_lane = 0, bundle = 1;  // As in PassArguments.
  GroupShape group = {};
  bool streams_output = false;  // Nothing will read it soon.
  bool is_only = false;         // Of its step.
  bool is_on_way_back = false;  // It follows the pass that turns.
  // As in Fusion.
  bool turns = false;
  Fusion::Totals totals = Fusion::Totals::none;
  std::int64_t total_bytes = 0;

  bool is_fused() const { return turns || input.end.is_formula() || output.end.is_formula(); }
  std::int64_t lines() const { return counts[0] * counts[1] * counts[2]; }
  LineDemand demand(const Machine& machine) const;
  /// Whether the first stage reads global memory itself, and whether the last writes it.
  bool first_stage_reads() const;
  bool last_stage_writes() const;
  /// Whether the stages on either side of a round trip's formula keep their values in registers.
  bool turns_in_registers() const;
  std::int64_t last_radix() const;
  /// The work-items that share the writing of a line.
  std::int64_t writers() const;
};

struct Passes {
  std::vector<Pass> passes;
  std::int64_t
      scratch_values;  // Complex ones, for each of `outer` in a scratch buffer; 0 if there is none.
};

/// Two complex steps, along the rows and down the columns, as one pass that holds a whole image.
/// Nothing if that does not fit a work-group.
std::optional<Pass> lay_out_image(const Step& rows, const Step& columns, const Machine& machine);

Passes lay_out_passes(const Step& step, const Split& split, const Machine& machine);

/// Nothing if no single pass holds the step.
std::optional<Pass> lay_out_only_pass(const Step& step, const Machine& machine);

/// Nothing if the length cannot be split, if the fusion needs a single pass and none holds it, or
/// if it would be slower than its parts.
std::optional<Passes> lay_out_fused_passes(const Fusion& fusion, const Machine& machine);

}  // namespace gpucompute::detail::native
