#pragma once

#include <cstdint>
#include <gpucompute/tensor.hpp>
#include <map>
#include <string>
#include <vector>

namespace gpucompute {

enum class Norm { backward, ortho, forward };

/// VkFFT's low-level parameters by their own names. Those left out come from the tuning store.
using FftTuning = std::map<std::string, std::int64_t>;

struct FftOptions {
  DesignatedOnly _ = {};
  Dims axes = {};   // Empty: the last, or the last sizes.size().
  Dims sizes = {};  // Length per axis; crops or zero-pads the input. scipy's `s`.
  Norm norm = Norm::backward;
  Tensor out =
      {};  // May share the input's memory. In place, real rows hold 2 * (n / 2 + 1) values.
  FftTuning tuning = {};
};

struct DctOptions {
  DesignatedOnly _ = {};
  int type = 2;
  Dims axes = {};
  Dims sizes = {};
  Norm norm = Norm::backward;
  Tensor out = {};
  FftTuning tuning = {};
};
using DstOptions = DctOptions;

/// The Queue's transforms by name, for Queue::explain_fft and explain_dct.
enum class Transform { fft, ifft, rfft, irfft, dct, idct, dst, idst };

/// `none`: an axis of length 1, or an empty array.
enum class FftAlgorithm { none, radix, rader, bluestein };

struct FftAxisInfo {
  int axis;
  std::int64_t length;
  FftAlgorithm algorithm;
  int passes;  // Kernels, each of which reads and writes the whole array.
};

/// What a transform will do.
struct FftInfo {
  std::vector<FftAxisInfo> axes;  // In the order of the options' axes.
  std::uint64_t scratch_bytes;    // Pool memory in use at once, besides the input and the result.
};

}  // namespace gpucompute
