#pragma once

#include "runtime/stream.hpp"
#include "tuning/search.hpp"

namespace gpucompute::detail {

/// Searches for the fastest CLBlast parameters that multiply matrices of side `size` rightly, and
/// stores them.
SearchResult tune_gemm(Stream& stream, DType dtype, std::int64_t size, Seconds limit,
                       const TrialObserver& observe);

}  // namespace gpucompute::detail
