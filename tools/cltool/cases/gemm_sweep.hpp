#pragma once

#include "cases/gemm_case.hpp"

namespace cltool {

/// What `verify gemm` checks: each back end that suits the device, at its edges and on hard data.
std::vector<GemmCase> gemm_sweep(detail::Device& device);

}  // namespace cltool
