// The numbers that the kernels look up. The host computes them, with more digits than they keep.
#pragma once

#include <complex>

#include "fft/native/passes.hpp"

namespace gpucompute::detail::native {

using Table = std::vector<std::complex<double>>;

/// exp(-2 pi i turn / period), exact at every quarter of a turn.
std::complex<long double> root_of_unity(std::int64_t turn, std::int64_t period);

/// exp(-pi i j^2 / points) for each j below `points`.
Table chirp(std::int64_t points);
/// What Bluestein's algorithm convolves with: the chirp's conjugate at each lag from an input to an
/// output, divided by `length` for the inverse transform.
Table chirp_filter(const Table& chirp, std::int64_t inputs, std::int64_t outputs,
                   std::int64_t length);

/// kernels/fft/native/pass.h says what each holds.
struct PassTables {
  Table values;
  TableStarts starts;
  std::int64_t fine_bits;
};

PassTables make_tables(const Pass& pass, const Machine& machine);

}  // namespace gpucompute::detail::native
