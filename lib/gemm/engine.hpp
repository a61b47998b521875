// What the dispatcher needs of whatever multiplies matrices.
#pragma once

#include <chrono>
#include <gpucompute/gemm.hpp>

#include "gemm/product.hpp"

namespace gpucompute::detail {

using Microseconds = std::chrono::duration<double, std::micro>;

/// An engine leaves this product to another. It has not touched `c`.
struct Declined : Unsupported {
  enum class Cause { values, driver };
  Declined(Cause why, const std::string& message) : Unsupported(message), cause(why) {}
  Cause cause;
};

/// One belongs to one context, and its threads share it.
class GemmEngine {
 public:
  virtual ~GemmEngine() = default;

  virtual GemmBackend backend() const = 0;
  /// Throws Unsupported for a floating-point type that it does not take.
  virtual void check_dtype(DType dtype) const = 0;
  /// Good enough to choose between engines. Nothing if it should not be chosen unasked.
  virtual std::optional<Microseconds> estimate(const Device& device,
                                               const Product& product) const = 0;
  /// Uses only kernels that have passed `gives_known_answer` on this driver. If it has none, or if
  /// the values are out of its range, it throws Declined, or DeviceError if it is the last engine.
  virtual void multiply(Stream& stream, const Product& product) = 0;
};

/// The last takes every dtype and all values, and always has an estimate.
using GemmEngines = std::vector<std::shared_ptr<GemmEngine>>;

}  // namespace gpucompute::detail
