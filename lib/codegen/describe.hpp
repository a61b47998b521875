// Formulas as people read them, for traces, cache listings and errors.
#pragma once

#include "codegen/formula.hpp"

namespace gpucompute::detail {

/// "abs(x1) * s1 + x2 -> f32, with x1: c64, x2: f32". Tensors are x1, x2, ... and scalars s1, s2,
/// ... A `reduction` goes around the formula as a call.
std::string describe(const Formula& formula, std::string_view reduction = {});

/// Of a kernel that takes x0 through these steps. Each is the next of the formula's functions, or
/// else is written as a call: "ifft(fft(x0) * x1) -> c64, with x1: c64".
std::string describe(const Formula& formula, std::span<const std::string_view> steps,
                     std::string_view reduction, DType result);

/// The error for a kernel that did not compile, in terms of the `apply` formulas that the user
/// wrote. Nothing if there are none, or if the compiler's `log` holds no error.
std::optional<std::string> describe_apply_error(const Formula& formula, std::string_view log);

}  // namespace gpucompute::detail
