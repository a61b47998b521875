#pragma once

#include "support/common.hpp"

namespace cltool {

/// Writes PREFIX-GROUP.svg and .png for each group of the benchmark's rows in these saved files.
/// Returns their names.
std::vector<std::string> plot_results(const std::string& benchmark,
                                      const std::vector<std::string>& files,
                                      const std::string& prefix);

}  // namespace cltool
