/// @file
/// Element types, and the C++ types that match them.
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

/// The type of a tensor's elements. The numbers are stored in files, so they never change. Their
/// order means nothing.
enum class DType {
  boolean = 0,  ///< `bool`, one byte each.
  i8 = 1,       ///< `std::int8_t`.
  u8 = 2,       ///< `std::uint8_t`.
  i16 = 3,      ///< `std::int16_t`.
  u16 = 4,      ///< `std::uint16_t`.
  i32 = 5,      ///< `std::int32_t`.
  u32 = 6,      ///< `std::uint32_t`.
  i64 = 7,      ///< `std::int64_t`.
  u64 = 8,      ///< `std::uint64_t`.
  f16 = 9,      ///< gpucompute::half.
  f32 = 10,     ///< `float`.
  f64 = 11,     ///< `double`. Arithmetic needs DeviceInfo::has_f64.
  c64 = 12,     ///< `std::complex<float>`.
  c128 = 13,    ///< `std::complex<double>`. Arithmetic needs DeviceInfo::has_f64.
};

/// IEEE binary16. Every device stores it; arithmetic is done in f32.
struct GPUCOMPUTE_API half {
  /// Uninitialised, as a `float` is; `half{}` is 0.
  half() = default;
  /// Rounds to the nearest value, ties to even.
  explicit half(float value);
  /// The exact value.
  operator float() const;
  /// The sign, five bits of exponent and ten of fraction.
  std::uint16_t bits;
};

/// `T` is one of `Us`.
template <class T, class... Us>
concept OneOf = (std::same_as<T, Us> || ...);

/// A standard signed or unsigned integer type. Plain `char` and `bool` are not.
template <class T>
concept Integer = OneOf<T, signed char, unsigned char, short, unsigned short, int, unsigned, long,
                        unsigned long, long long, unsigned long long>;

/// An Integer, a `float` or a `double`.
template <class T>
concept RealNumber = Integer<T> || OneOf<T, float, double>;

/// A C++ type that matches a DType.
template <class T>
concept Element =
    Integer<T> || OneOf<T, bool, half, float, double, std::complex<float>, std::complex<double>>;

/// The DType that matches `T`.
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

/// The bytes in one element. Throws InvalidArgument for a number that is no DType.
GPUCOMPUTE_API std::size_t size_of(DType dtype);
/// The enumerator's name, such as "f32". Throws InvalidArgument for a number that is no DType.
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
