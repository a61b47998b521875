/// @file
/// Transforms and convolutions, as parts of a formula.
///
/// What feeds a Fourier transform runs in its first pass, and what follows it in its last. A
/// transform, a formula and the inverse share a kernel. Queue::explain shows the result.
///
/// Each transform takes and throws what the Queue's member of that name does, and throws
/// InvalidArgument for options with `out` set; Queue::assign does that job.
#pragma once

#include <gpucompute/expr.hpp>
#include <gpucompute/fft.hpp>

namespace gpucompute {

/// Which part of a convolution to keep, for n values and a filter of m.
enum class ConvolveMode {
  full,  ///< All n + m - 1 values.
  same,  ///< The n in the middle.
  valid  ///< Those for which the shorter lies wholly within the longer.
};

/// Options of convolve() and correlate().
struct ConvolveOptions {
  DesignatedOnly _ = {};  ///< Leave it out, and name the other fields.
  /// The axes to convolve along; the others broadcast. Empty: all.
  Dims axes = {};
  /// Which part to keep.
  ConvolveMode mode = ConvolveMode::full;
};

#pragma GCC visibility push(default)

/// As Queue::fft.
Expr fft(const Expr& x, const FftOptions& options = {});
/// As Queue::ifft.
Expr ifft(const Expr& x, const FftOptions& options = {});
/// As Queue::rfft.
Expr rfft(const Expr& x, const FftOptions& options = {});
/// As Queue::irfft.
Expr irfft(const Expr& x, const FftOptions& options = {});
/// As Queue::fftn.
Expr fftn(const Expr& x, const FftOptions& options = {});
/// As Queue::ifftn.
Expr ifftn(const Expr& x, const FftOptions& options = {});
/// As Queue::rfftn.
Expr rfftn(const Expr& x, const FftOptions& options = {});
/// As Queue::irfftn.
Expr irfftn(const Expr& x, const FftOptions& options = {});
/// As Queue::dct.
Expr dct(const Expr& x, const DctOptions& options = {});
/// As Queue::idct.
Expr idct(const Expr& x, const DctOptions& options = {});
/// As Queue::dst.
Expr dst(const Expr& x, const DstOptions& options = {});
/// As Queue::idst.
Expr idst(const Expr& x, const DstOptions& options = {});

/// The least length from `n` on that has no prime factor over 7. Throws InvalidArgument unless `n`
/// is from 0 to 2^60.
std::int64_t next_fast_len(std::int64_t n);

/// As scipy.signal.convolve, with zeros outside `x`. The operand with fewer axes gains leading
/// ones, and the dtypes promote. Integers, booleans and most small filters take direct sums.
/// Otherwise transforms do it, and an infinity or NaN spreads further than the filter reaches.
///
/// Throws InvalidArgument for an axis that is out of range, named twice or empty, for other axes
/// that do not broadcast, and under ConvolveMode::valid unless one operand is the longer on all the
/// axes where neither has length 1. For integers, the rank and the number of those axes add up to 8
/// at most.
Expr convolve(const Expr& x, const Expr& filter, const ConvolveOptions& options = {});
/// As scipy.signal.correlate: convolve() with the filter reversed and conjugated.
Expr correlate(const Expr& x, const Expr& filter, const ConvolveOptions& options = {});

#pragma GCC visibility pop

}  // namespace gpucompute
