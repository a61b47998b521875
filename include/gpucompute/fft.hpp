/// @file
/// Options of the Queue's transforms, and reports on their plans.
#pragma once

#include <cstdint>
#include <gpucompute/tensor.hpp>
#include <map>
#include <string>
#include <vector>

namespace gpucompute {

/// How a transform and its inverse are scaled, for n points. Give both the same.
enum class Norm {
  backward,  ///< The inverse is divided by n.
  ortho,     ///< Both are divided by the square root of n, which keeps the energy.
  forward    ///< The forward transform is divided by n.
};

/// Whose kernels compute a transform.
enum class FftBackend {
  automatic,  ///< The one that is mostly faster on this device, or was when tuned.
  native,     ///< The library's own. They do no DCT or DST.
  vkfft       ///< VkFFT's.
};

/// VkFFT's low-level parameters by their own names. Those left out come from the tuning store.
using FftTuning = std::map<std::string, std::int64_t>;

/// Options of Queue::fft and the other Fourier transforms.
struct FftOptions {
  DesignatedOnly _ = {};  ///< Leave it out, and name the other fields.
  /// The axes to transform. Empty: the last `sizes.size()`; with no sizes either, the last, or all
  /// for the names that end in n.
  Dims axes = {};
  /// Length per axis in real space, scipy's `s`; crops or zero-pads the input. -1 is the input's
  /// length.
  Dims sizes = {};
  /// The scaling.
  Norm norm = Norm::backward;
  /// Where to write, if not to a new tensor. It needs the result's shape and dtype, and may share
  /// the input's memory. In place, real rows hold 2 * (n / 2 + 1) values.
  Tensor out = {};
  /// Overrides the library's choice of VkFFT's parameters, and so implies FftBackend::vkfft.
  FftTuning tuning = {};
  /// Whose kernels to run.
  FftBackend backend = FftBackend::automatic;
};

/// Options of Queue::dct and Queue::idct.
struct DctOptions {
  DesignatedOnly _ = {};  ///< Leave it out, and name the other fields.
  /// 1, 2, 3 or 4, as in scipy.fft. An inverse takes the type of the transform that it undoes.
  int type = 2;
  /// The axes to transform. Empty: the last, or the last `sizes.size()`.
  Dims axes = {};
  /// Length per axis; crops or zero-pads the input. -1 is the input's length.
  Dims sizes = {};
  /// The scaling. Norm::ortho makes the transform orthogonal.
  Norm norm = Norm::backward;
  /// Where to write, if not to a new tensor. It needs the result's shape and dtype, and may be the
  /// input.
  Tensor out = {};
  /// Overrides the library's choice of VkFFT's parameters, and so implies FftBackend::vkfft.
  FftTuning tuning = {};
  /// Whose kernels to run.
  FftBackend backend = FftBackend::automatic;
};
/// Options of Queue::dst and Queue::idst.
using DstOptions = DctOptions;

/// The Queue's transforms by name, for Queue::explain_fft and Queue::explain_dct.
enum class Transform {
  fft,    ///< Queue::fft.
  ifft,   ///< Queue::ifft.
  rfft,   ///< Queue::rfft.
  irfft,  ///< Queue::irfft.
  dct,    ///< Queue::dct.
  idct,   ///< Queue::idct.
  dst,    ///< Queue::dst.
  idst    ///< Queue::idst.
};

/// How one axis is transformed.
enum class FftAlgorithm {
  none,      ///< Not at all: an axis of length 1, or an empty array.
  radix,     ///< By splitting the length into small prime factors.
  rader,     ///< The same, with Rader's algorithm for the larger factors.
  bluestein  ///< By Bluestein's algorithm: a convolution of a greater length.
};

/// What a transform will do along one axis.
struct FftAxisInfo {
  /// Which axis, counted from the first.
  int axis;
  /// The length in real space, after `sizes`.
  std::int64_t length;
  /// The method.
  FftAlgorithm algorithm;
  /// Kernels, each of which reads and writes the whole array.
  int passes;
  /// Whose kernels they are; `automatic` only if there are none.
  FftBackend backend = FftBackend::automatic;
};

/// What a transform will do.
struct FftInfo {
  /// In the order of the options' axes.
  std::vector<FftAxisInfo> axes;
  /// Pool memory in use at once, besides the input and the result.
  std::uint64_t scratch_bytes;
};

}  // namespace gpucompute
