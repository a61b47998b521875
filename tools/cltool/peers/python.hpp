// CuPy on an NVIDIA card, and NumPy on a CPU, in the python3 on the PATH.
#pragma once

#include "bench/row.hpp"

namespace cltool {

/// In its code, `xp` is the library, and `scipy("fft")` gives its module of that name.
struct PythonJob {
  std::vector<std::string> statements = {};  // Ways to do it, of which the fastest counts.
  /// By their names. If one is `answer`, each statement must leave the same values in `y`.
  std::map<std::string, Tensor> arrays = {};
  std::string setup = {};  // Is not timed.
};

/// Fills in the row's peer, or notes why there is none. `work` is in the terms of the row's unit.
void time_in_python(Row& row, Rig& rig, double work, const PythonJob& job);

}  // namespace cltool
