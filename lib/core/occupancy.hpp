// How many work-groups a GPU's compute unit holds at once. The numbers are NVIDIA's, and other
// GPUs' are near them.
#pragma once

#include <algorithm>

#include "core/shape.hpp"

namespace gpucompute::detail {

constexpr std::int64_t warp_size = 32;
/// A compute unit has four, each with registers of its own for its warps.
constexpr std::int64_t schedulers = 4;
/// What the driver keeps for each work-group.
constexpr std::int64_t reserved_local_bytes = 1024;

struct GroupNeeds {
  std::int64_t size;
  std::int64_t registers;  // Of each work-item.
  std::int64_t local_bytes;
};

/// `local_bytes` is the most that one work-group may have. 0 if it does not fit.
inline std::int64_t resident_groups(const GroupNeeds& group, std::int64_t local_bytes) {
  constexpr std::int64_t registers_per_lane = 512, most_warps = 64, most_groups = 32;
  const auto warps =
      std::min(schedulers * (registers_per_lane / round_up(group.registers, 8)), most_warps);
  return std::min(
      {warps / divide_up(group.size, warp_size),
       (local_bytes + reserved_local_bytes) / (group.local_bytes + reserved_local_bytes),
       most_groups});
}

}  // namespace gpucompute::detail
