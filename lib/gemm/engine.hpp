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

/// The last engine's kernels gave a wrong answer in their check. It has not touched `c`.
struct FailedCheck : DeviceError {
  using DeviceError::DeviceError;
};

inline void warn_of_slower_engine(const Error& why) {
  warn_once("slower gemm", fmt::format("gemm uses a slower back end: {}", why.what()));
}

/// To read or to write so many, on a GPU.
inline Microseconds time_of_bytes(const Device& device, std::int64_t bytes) {
  return Microseconds(static_cast<double>(bytes) / 20e3 / device.info().compute_units);
}

/// To read and write everything once.
inline Microseconds time_of_memory(const Device& device, const ProductSize& size) {
  const auto elements = size.m * size.k + (size.is_gram ? 0 : size.n * size.k) + size.m * size.n;
  return static_cast<double>(size.batch) * time_of_bytes(device, elements * item_bytes(size.dtype));
}

/// One belongs to one context, and its threads share it.
class GemmEngine {
 public:
  virtual ~GemmEngine() = default;

  virtual GemmBackend backend() const = 0;
  /// Throws Unsupported for a floating-point type that it does not take.
  virtual void check_dtype(DType dtype) const = 0;
  /// Whether an operand may be of a narrower real type than the result, or pairs of one.
  virtual bool reads_narrow_operands() const { return false; }
  /// How the time grows with the size; `GemmRates` scales it to the device. Nothing if the engine
  /// should not be chosen unasked.
  virtual std::optional<Microseconds> estimate(const Device& device,
                                               const ProductSize& size) const = 0;
  /// Uses only kernels that have passed `gives_known_answer` on this driver. If it has none, or if
  /// the values are out of its range, it throws Declined, or FailedCheck if it is the last engine.
  virtual void multiply(Stream& stream, const Product& product) = 0;
  /// What `automatic` calls. It may give values that are out of range to other kernels.
  virtual void multiply_any_values(Stream& stream, const Product& product) {
    multiply(stream, product);
  }
};

/// The last takes every dtype and all values, and runs whatever the others do not.
using GemmEngines = std::vector<std::shared_ptr<GemmEngine>>;

/// By value. As cltool takes them, and as stored rates name them.
constexpr std::array gemm_backend_names{
    "automatic",           "clblast",    "tensor_cores", "native",
    "native_tensor_cores", "direct_f16", "ozaki",        "direct_f64"};

constexpr std::string_view to_string(GemmBackend backend) {
  return gemm_backend_names.at(static_cast<std::size_t>(backend));
}

}  // namespace gpucompute::detail
