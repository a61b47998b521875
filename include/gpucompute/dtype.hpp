#pragma once

#include <array>
#include <complex>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <gpucompute/common.hpp>
#include <string>
#include <type_traits>

namespace gpucompute {

/// The numbers are stored in files, so they never change. Their order means nothing.
enum class DType {
  boolean = 0,
  i8 = 1,
  u8 = 2,
  i16 = 3,
  u16 = 4,
  i32 = 5,
  u32 = 6,
  i64 = 7,
  u64 = 8,
  f16 = 9,
  f32 = 10,
  f64 = 11,
  c64 = 12,
  c128 = 13,
};

/// IEEE binary16. Every device stores it; arithmetic is done in f32.
struct GPUCOMPUTE_API half {
  half() = default;
  explicit half(float value);
  operator float() const;
  std::uint16_t bits;
};

template <class T, class... Us>
concept OneOf = (std::same_as<T, Us> || ...);

template <class T>
concept Integer = OneOf<T, signed char, unsigned char, short, unsigned short, int, unsigned, long,
                        unsigned long, long long, unsigned long long>;

template <class T>
concept Element =
    Integer<T> || OneOf<T, bool, half, float, double, std::complex<float>, std::complex<double>>;

template <Element T>
constexpr DType dtype_of() {
  constexpr bool is_signed = std::is_signed_v<T>;
  if (std::same_as<T, bool>) return DType::boolean;
  if (std::same_as<T, half>) return DType::f16;
  if (std::same_as<T, float>) return DType::f32;
  if (std::same_as<T, double>) return DType::f64;
  if (std::same_as<T, std::complex<float>>) return DType::c64;
  if (std::same_as<T, std::complex<double>>) return DType::c128;
  if (sizeof(T) == 1) return is_signed ? DType::i8 : DType::u8;
  if (sizeof(T) == 2) return is_signed ? DType::i16 : DType::u16;
  if (sizeof(T) == 4) return is_signed ? DType::i32 : DType::u32;
  return is_signed ? DType::i64 : DType::u64;
}

GPUCOMPUTE_API std::size_t size_of(DType dtype);
GPUCOMPUTE_API std::string to_string(DType dtype);

namespace detail {

/// One number of any element type, as the bytes that a kernel would read.
struct Scalar {
  Scalar() = default;
  template <Element T>
  explicit Scalar(T value) : dtype(dtype_of<T>()) {
    std::memcpy(bytes.data(), &value, sizeof value);
  }

  DType dtype = DType::boolean;
  std::array<std::byte, 16> bytes = {};
};

}  // namespace detail
}  // namespace gpucompute
