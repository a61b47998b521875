// Chooses a GPU pass's radices and the shape of its work-groups, by a model of what they cost.
#pragma once

#include <array>

#include "fft/native/line_plan.hpp"

namespace gpucompute::detail::native {

/// What the choice depends on. No count of lines is in it, so one kernel serves every batch.
struct LineDemand {
  std::int64_t points;
  std::int64_t rows = 1;  // As in LinePlan.
  /// What each line adds to a contiguous stretch, where memory is crossed; 0 if it never is.
  std::int64_t lane_bytes = 0;
  bool is_real = false;
  std::int64_t kept_values = 0;  // More local memory for each line.
  bool has_formulas = false;
  bool has_totals = false;  // Of arrays. That of a line takes next to no registers.
  bool turns_rows = false;  // It runs the stages there and back, and never crosses memory.
};

struct GroupShape {
  std::int64_t lanes = 1;  // Lines.
  std::int64_t size = 1;   // Work-items.
  std::int64_t pitch = 1;  // Local memory for a line, in values.
  /// Work-groups that should fit a compute unit at once, or 0 to leave that to the driver.
  std::int64_t resident = 0;
};

struct GroupFit {
  LinePlan line;
  GroupShape group;
  double cost;  // Roughly the time, in percent of a copy's.
};

/// Nothing if no work-group holds enough lines.
std::optional<GroupFit> fit_group(const LineDemand& demand, const Machine& machine);

/// For two passes in one kernel, which share the size of its work-groups and their number.
std::optional<std::array<GroupFit, 2>> fit_shared_group(const LineDemand& first,
                                                        const LineDemand& second,
                                                        const Machine& machine);

}  // namespace gpucompute::detail::native
