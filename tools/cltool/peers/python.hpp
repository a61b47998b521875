// CuPy on an NVIDIA card, and NumPy on a CPU, in the python3 on the PATH.
#pragma once

#include "support/common.hpp"

namespace cltool {

struct PythonTime {
  std::string peer;
  Seconds per_call;
};

/// Times a statement, in which `xp` is the library and the arrays have these names. Throws
/// Unsupported if the device has no such peer, or it is not installed.
PythonTime time_in_python(Rig& rig, const std::string& statement,
                          const std::map<std::string, Tensor>& arrays);

}  // namespace cltool
