#pragma once

#include "bench/harness.hpp"

namespace cltool {

/// Indexing and running sums of 2^power values, beside a copy.
std::vector<BenchCase> rearranging_cases(Rig& rig, int power);
/// Sorting, selection, counting and scattering of 2^power values, beside CuPy or NumPy.
std::vector<BenchCase> statistics_cases(Rig& rig, int power);

}  // namespace cltool
