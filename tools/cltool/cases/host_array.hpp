#pragma once

#include "support/common.hpp"

namespace cltool {

/// Floating or complex values of a dtype that is known only at run time.
class HostArray {
 public:
  HostArray(DType dtype, std::int64_t count)
      : dtype_(dtype), bytes_(static_cast<std::size_t>(count) * size_of(dtype)) {}
  /// Each part uniform in [-1, 1).
  static HostArray random(DType dtype, std::int64_t count, std::uint64_t seed);

  DType dtype() const { return dtype_; }
  std::int64_t size() const { return std::ssize(bytes_) / detail::item_bytes(dtype_); }
  std::vector<unsigned char>& bytes() { return bytes_; }
  const std::vector<unsigned char>& bytes() const { return bytes_; }

  std::complex<double> operator[](std::int64_t index) const {
    switch (dtype_) {
      case DType::f16: return static_cast<float>(as<half>()[index]);
      case DType::f32: return as<float>()[index];
      case DType::f64: return as<double>()[index];
      case DType::c64: return as<std::complex<float>>()[index];
      default: return as<std::complex<double>>()[index];
    }
  }
  /// A real dtype takes the real part.
  void set(std::int64_t index, std::complex<double> value);

  Tensor upload(Queue& queue, const Dims& shape) const {
    return queue.upload(bytes_).view(dtype_).reshape(shape);
  }
  static HostArray download(Queue& queue, const Tensor& contiguous);

 private:
  template <class T>
  const T* as() const {
    return reinterpret_cast<const T*>(bytes_.data());
  }

  DType dtype_;
  std::vector<unsigned char> bytes_;
};

/// 64 well-mixed bits for each pair of seed and counter.
std::uint64_t scramble(std::uint64_t seed, std::uint64_t counter);

/// Up to `most` of the numbers below `count`, scattered, with the first and the last among them.
std::vector<std::int64_t> sample(std::int64_t count, std::int64_t most);

}  // namespace cltool
