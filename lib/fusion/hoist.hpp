#pragma once

#include "runtime/encoder.hpp"

namespace gpucompute::detail {

/// Computes those parts of a formula that broadcast and are worth more than a load, such as a
/// window, and gives the formula that reads them. It has no sources.
Expr hoist_repeated_work(Encoder& encoder, const Expr& formula);

}  // namespace gpucompute::detail
