#pragma once

#include "bench/harness.hpp"

namespace cltool {

/// Each case runs at 2^power elements for every power given.
Sweep elementwise_sweep(Rig& rig, const std::vector<int>& powers);
/// The powers that gave cases of these names.
std::vector<int> powers_of(const std::vector<std::string>& names);

}  // namespace cltool
