#include "fft/native/passes.hpp"

#include <algorithm>
#include <utility>

#include "core/errors.hpp"

namespace gpucompute::detail::native {
namespace {

constexpr double most_image_cost = 150;  // A chain costs about as much.
constexpr std::int64_t parts = 2;        // Of a complex value.

void swap_with_lanes(Pass& pass, std::size_t axis) {
  std::swap(pass.counts[axis], pass.counts[LANE_AXIS]);
  for (auto* operand : {&pass.input, &pass.output})
    std::swap(operand->placement.strides[axis], operand->placement.strides[LANE_AXIS]);
  (axis == OUTER_AXIS ? pass.array_axis : pass.column_axis) = LANE_AXIS;
}

/// The passes of a complex step or of a real one's forward direction, without their buffers.
std::vector<Pass> forward_passes(const Step& step, const Split& split, const Machine& machine) {
  const bool is_real = step.kind != StepKind::c2c;
  const auto signal = step.kind == StepKind::c2r ? step.output() : step.input();
  const auto spectrum = step.kind == StepKind::c2r ? step.input() : step.output();
  const auto first = split.lengths[0];
  const auto first_bins = is_real ? first / 2 + 1 : first;

  std::vector<Pass> passes;
  auto remaining = step.length;
  auto inner = step.inner;  // With the bins of the earlier passes.
  auto pitch = signal.pitch * step.inner * (is_real ? 1 : parts);
  for (const auto length : split.lengths) {
    const bool takes_reals = is_real && passes.empty();
    const auto points = takes_reals ? points_of_reals(length) : length;
    const auto bins = takes_reals ? first_bins : length;
    const auto columns = remaining / length;
    const auto unit = takes_reals ? 1 : parts;
    const auto values =
        takes_reals ? (points == length ? Values::real : Values::pairs) : Values::complex;
    const auto output_pitch =
        parts * (columns == 1 ? spectrum.pitch * step.inner : columns * bins * inner);
    // From (outer, length, columns, inner) to (outer, columns, bins, inner).
    const Placement from{
        .offset = 0, .strides = {pitch, unit * inner, unit}, .step = unit * columns * inner};
    const Placement to{
        .offset = 0, .strides = {output_pitch, parts * bins * inner, parts}, .step = parts * inner};
    Pass pass{.line = plan_line(points, machine),
              .counts = {step.outer, columns, inner},
              .input = {.values = values, .count = points, .placement = from},
              .output = {.values = Values::complex, .count = bins, .placement = to}};
    if (columns > 1) {
      pass.twiddles = Twiddles::on_output;
      pass.twiddle_period = remaining;
    }
    if (is_real && columns == 1 && !takes_reals) {
      // The first pass's bins lie `first` apart in the spectrum, although fewer were kept.
      pass.counts = {step.outer, inner / first_bins, first_bins};
      pass.input.placement.strides[MIDDLE_AXIS] = parts * first_bins;
      pass.output.values = Values::folded;
      pass.output.placement.strides[MIDDLE_AXIS] = parts * first;
      pass.output.placement.step = parts * step.length / length;
      pass.edge_lane = first % 2 == 0 ? first / 2 : 0;
    } else if (machine.has_vectors() && machine.is_narrow(inner) && columns > 1) {
      swap_with_lanes(pass, MIDDLE_AXIS);
    } else if (machine.has_vectors() && columns == 1 && inner < machine.columns) {
      pass.bundle = std::exchange(pass.counts[LANE_AXIS], 1);
      swap_with_lanes(pass, OUTER_AXIS);
    }
    passes.push_back(std::move(pass));
    remaining = columns;
    inner *= bins;
    pitch = output_pitch;
  }
  return passes;
}

void run_backward(std::vector<Pass>& passes) {
  std::ranges::reverse(passes);
  for (auto& pass : passes) {
    std::swap(pass.input, pass.output);
    if (pass.twiddles == Twiddles::on_output) pass.twiddles = Twiddles::on_input;
  }
}

void add_way_back(std::vector<Pass>& passes) {
  passes.back().turns = true;
  passes.back().output = passes.back().input;
  std::vector way_back(passes.begin(), passes.end() - 1);
  run_backward(way_back);
  for (auto& pass : way_back) passes.emplace_back(std::move(pass)).is_on_way_back = true;
  passes.back().output.buffer = Buffer::output;
}

/// A pass that transposes needs two buffers. The last pass of a complex step does not, so two
/// passes from one array to another take no scratch.
void assign_buffers(std::vector<Pass>& passes, const Step& step, bool may_use_output) {
  Buffer current = Buffer::input;
  for (std::size_t at = 0; at < passes.size(); ++at) {
    const auto later = passes.size() - 1 - at;
    Buffer next = current == Buffer::scratch ? Buffer::second_scratch : Buffer::scratch;
    const bool holds_the_output = current == Buffer::output || (at == 0 && step.is_in_place);
    if (later == 0 || (may_use_output && !holds_the_output)) next = Buffer::output;
    passes[at].input.buffer = current;
    passes[at].output.buffer = current = next;
  }
}

/// False if no work-group holds it.
bool shape_group(Pass& pass, const Machine& machine) {
  const auto demand = pass.demand(machine);
  if (machine.has_vectors()) {
    pass.group = {.lanes = machine.vector_width, .pitch = pass.line.pitch()};
    return pass.group.lanes * (pass.group.pitch + demand.kept_values) <= machine.local_values;
  }
  auto fit = fit_group(demand, machine);
  if (!fit) return false;
  pass.line = std::move(fit->line);
  pass.group = fit->group;
  return true;
}

/// With their buffers, and without their work-groups.
Passes arrange_passes(const Step& step, const Split& split, const Machine& machine,
                      bool may_use_output) {
  auto passes = forward_passes(step, split, machine);
  const auto between_passes =
      passes[0].output.count * step.inner * (step.length / split.lengths[0]);
  if (step.kind == StepKind::c2r) run_backward(passes);
  assign_buffers(passes, step, may_use_output);
  passes[0].is_only = passes.size() == 1;
  const bool has_scratch = std::ranges::any_of(
      passes, [](const Pass& pass) { return pass.output.buffer == Buffer::scratch; });
  return {std::move(passes), has_scratch ? between_passes : 0};
}

/// Only a single pass may choose how it goes through a formula.
void follow_placements(Pass& pass) {
  for (auto* operand : {&pass.input, &pass.output}) {
    if (operand->end.is_formula())
      operand->end.reach = operand->is_contiguous() ? Fusion::Reach::along : Fusion::Reach::across;
  }
}

}  // namespace

LineDemand Pass::demand(const Machine& machine) const {
  const bool has_reals_across = (input.is_real() && input.access() == Access::across) ||
                                (output.is_real() && output.access() == Access::across);
  const bool goes_across = input.access() == Access::across || output.access() == Access::across;
  return {.points = line.points,
          .rows = line.rows,
          .lane_bytes = goes_across ? machine.value_bytes / (has_reals_across ? parts : 1) : 0,
          .is_real = input.is_real() || output.is_real(),
          .kept_values =
              divide_up((output.count * (output.values == Values::pairs ? 2 : 1) | 1) * total_bytes,
                        machine.value_bytes),
          .has_formulas = is_fused(),
          .has_totals = totals == Fusion::Totals::of_arrays,
          .turns_rows = turns && !goes_across};
}

// Work-items that each took a whole contiguous line would not read or write side by side.
bool Pass::first_stage_reads() const {
  return (turns || !output.is_real()) &&
         line.radices.size() > (input.access() == Access::along || line.uses_bluestein() ? 1 : 0);
}
bool Pass::last_stage_writes() const {
  return (turns || input.values != Values::pairs) && line.radices.size() > 1 &&
         (line.rows == 1 || line.row_points() >= 4 * line.radices.back());
}

bool Pass::turns_in_registers() const {
  return turns && !input.is_real() && !line.uses_bluestein() && line.radices.size() > 1;
}

std::int64_t Pass::last_radix() const {
  if (line.radices.empty()) return 1;
  return turns || line.uses_bluestein() ? line.radices.front() : line.radices.back();
}

// As share_out in group_pass.cl finds them for write_lines.
std::int64_t Pass::writers() const {
  if (group.size == 1) return 1;
  const bool untangles = !turns && input.values == Values::pairs;
  const auto items = last_stage_writes() ? line.work_points / last_radix()
                     : untangles         ? line.points / 2 + 1
                                         : output.count;
  return divide_up(items, divide_up(items, group.size / group.lanes));
}

bool Operand::is_contiguous() const { return placement.step == (is_real() ? 1 : parts); }

Access Operand::access() const {
  const bool goes_along = end.is_formula() ? end.reach == Fusion::Reach::along : is_contiguous();
  return goes_along ? Access::along : Access::across;
}

std::optional<Pass> lay_out_image(const Step& rows, const Step& columns, const Machine& machine) {
  if (rows.kind != StepKind::c2c || columns.kind != StepKind::c2c || rows.inner != 1 ||
      columns.inner != rows.length)
    return std::nullopt;
  const auto points = rows.length * columns.length;
  auto fit = fit_group({.points = points, .rows = columns.length}, machine);
  if (!fit || fit->cost > most_image_cost) return std::nullopt;
  const Placement images{.offset = 0, .strides = {parts * points, 0, 0}, .step = parts};
  return Pass{.line = std::move(fit->line),
              .counts = {columns.outer, 1, 1},
              .input = {Buffer::input, Values::complex, points, images},
              .output = {Buffer::output, Values::complex, points, images},
              .group = fit->group};
}

Passes lay_out_passes(const Step& step, const Split& split, const Machine& machine) {
  auto layout = arrange_passes(step, split, machine, step.kind == StepKind::c2c);
  for (auto& pass : layout.passes) {
    if (!shape_group(pass, machine))
      fail<Unsupported>("no work-group holds {} points", pass.line.points);
  }
  return layout;
}

std::optional<Pass> lay_out_only_pass(const Step& step, const Machine& machine) {
  const auto split = split_length(step, machine);
  if (!split || split->lengths.size() != 1) return std::nullopt;
  return lay_out_passes(step, *split, machine).passes[0];
}

std::optional<Passes> lay_out_fused_passes(const Fusion& fusion, const Machine& machine) {
  const auto split = split_length(fusion.step, machine);
  if (!split) return std::nullopt;
  auto layout = arrange_passes(fusion.step, *split, machine, false);
  const bool is_folded = layout.passes.back().output.values == Values::folded;
  if ((is_folded && (fusion.turns || fusion.totals != Fusion::Totals::none)) ||
      (layout.passes.size() > 1 && fusion.totals == Fusion::Totals::of_arrays))
    return std::nullopt;
  if (fusion.turns) add_way_back(layout.passes);
  Pass& first = layout.passes.front();
  Pass& last = layout.passes.back();
  first.input.end = fusion.input;
  last.output.end = fusion.output;
  last.totals = fusion.totals;
  last.total_bytes = fusion.total_bytes;
  for (auto& pass : layout.passes) {
    if (pass.is_only && shape_group(pass, machine)) continue;
    follow_placements(pass);
    if (!shape_group(pass, machine)) return std::nullopt;
  }
  // Such a kernel would hold four transforms, and a GPU runs two shorter ones faster.
  const auto turns_by_bluestein = [](const Pass& pass) {
    return pass.turns && pass.line.uses_bluestein();
  };
  if (!machine.has_vectors() && std::ranges::any_of(layout.passes, turns_by_bluestein))
    return std::nullopt;
  return layout;
}

}  // namespace gpucompute::detail::native
