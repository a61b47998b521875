#include <bit>
#include <numeric>

#include "launch/launch.hpp"

namespace gpucompute::detail {
namespace {

std::size_t choose_local(std::size_t global, std::size_t limit, const Device& device) {
  // PoCL compiles a kernel again for each local size, so a CPU keeps to powers of two.
  if (device.is_cpu()) return std::gcd(global, std::bit_floor(limit));
  auto local = std::min(global, limit);
  while (global % local != 0) --local;
  return local;
}

/// A GPU runs work-items 32 or 64 at a time, so smaller groups leave most of it idle.
void warn_of_small_groups(const Range& range, const CompiledKernel& kernel, const Grid& grid) {
  const auto items = range.local[0] * range.local[1] * range.local[2];
  if (items >= std::min<std::size_t>(16, kernel.limits().max_group) || product(grid.global) < 4096)
    return;
  warn_once(
      "small groups of " + kernel.name(),
      fmt::format(
          "launch of {}: global {} divides only into work-groups of {}, which is slow on a GPU; "
          "set .round_up = true and let the kernel ignore the extra items",
          kernel.name(), grid.global, items));
}

}  // namespace

std::optional<Range> range_of(const Grid& grid, const CompiledKernel& kernel,
                              const Device& device) {
  const auto refuse = [&](std::string_view reason) {
    fail("launch of {}: the grid has global {} and local {}, but {}", kernel.name(), grid.global,
         grid.local, reason);
  };
  const int rank = rank_of(grid.global);
  if (rank < 1 || rank > 3) refuse("global needs 1 to 3 entries");
  if (!grid.local.empty() && grid.local.size() != grid.global.size())
    refuse("local needs as many entries, or none");
  check_shape(grid.global, DType::u8, "launch");
  if (product(grid.global) == 0) return std::nullopt;

  const auto& required = kernel.limits().required_group;
  const bool is_required = required[0] != 0;
  // Where its report is too low, only the driver can refuse a size up to the device's.
  const auto most = device.capabilities().understates_group_size ? device.limits().group_size
                                                                 : kernel.limits().max_group;
  auto room = std::min<std::size_t>(kernel.limits().max_group, device.is_cpu() ? 64 : 256);
  Range range{.rank = static_cast<cl_uint>(rank)};
  for (int axis = 0; axis < rank; ++axis) {
    const auto at = static_cast<std::size_t>(axis);
    auto& global = range.global[at] = static_cast<std::size_t>(grid.global[axis]);
    const auto widest = device.limits().group_shape[at];
    auto& local = range.local[at];
    if (!grid.local.empty()) {
      if (grid.local[axis] < 1) refuse("local sizes must be at least 1");
      local = static_cast<std::size_t>(grid.local[axis]);
    } else if (is_required) {
      local = required[at];
    } else if (grid.round_up) {
      // The first axis gets a cache line's worth, and leaves the rest to the others.
      const auto share = axis == 0 && product(grid.global) >= 8 * grid.global[0]
                             ? std::min<std::size_t>(room, 32)
                             : room;
      local = std::bit_floor(std::min({std::bit_ceil(global), share, widest}));
    } else {
      local = choose_local(global, std::min(room, widest), device);
    }
    room = std::max<std::size_t>(room / local, 1);
    if (grid.round_up) global = (global + local - 1) / local * local;
    if (local > widest)
      refuse(fmt::format("the device allows at most {} on axis {}", widest, axis));
    if (global % local != 0)
      refuse(fmt::format(
          "the work-group's {} does not divide {}; .round_up = true adds the missing items", local,
          global));
  }
  if (is_required && range.local != required)
    refuse(fmt::format("the kernel requires local {}", Dims(required)));
  if (range.local[0] * range.local[1] * range.local[2] > most)
    refuse(fmt::format("a work-group may have at most {} items", most));
  if (grid.local.empty() && !is_required && !device.is_cpu())
    warn_of_small_groups(range, kernel, grid);
  return range;
}

}  // namespace gpucompute::detail
