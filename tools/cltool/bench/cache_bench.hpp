#pragma once

#include "bench/harness.hpp"

namespace cltool {

inline const std::vector<std::string> first_result_workloads{"elementwise", "fft", "cgemm"};

/// Seconds from a new Queue to a checked result on the host. `cltool first-result` prints it.
double time_first_result(const ContextOptions& options, const std::string& workload);

/// Starts this program again for each case, with cache folders under `scratch`.
Sweep cache_sweep(const ContextOptions& options, const std::vector<std::string>& workloads,
                  const std::filesystem::path& scratch);

}  // namespace cltool
