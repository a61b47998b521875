#pragma once

#include "cases/fft_case.hpp"

namespace cltool {

/// Relative L2 error of a forward transform. The reference is FFTW in double precision, on as many
/// entries of the batch as hold 4 million elements. Without FFTW it is the definition, at a few
/// bins.
double error_against_reference(const FftCase& of_case, const HostArray& input,
                               const HostArray& output);

}  // namespace cltool
