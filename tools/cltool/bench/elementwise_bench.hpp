#pragma once

#include "bench/harness.hpp"

namespace cltool {

/// Each case runs at 2^power elements for every power given.
Sweep elementwise_sweep(Rig& rig, const std::vector<int>& powers);

}  // namespace cltool
