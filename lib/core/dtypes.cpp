#include "core/dtypes.hpp"

#include <CL/cl_half.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>
#include <utility>

#include "core/errors.hpp"

namespace gpucompute {
namespace detail {
namespace {

struct Traits {
  std::string_view name, opencl_name;
  std::size_t bytes;
  Kind kind;
};

const Traits& traits_of(DType dtype) {
  static constexpr std::array<Traits, all_dtypes.size()> table{{
      {"boolean", "uchar", 1, Kind::boolean},
      {"i8", "char", 1, Kind::signed_integer},
      {"u8", "uchar", 1, Kind::unsigned_integer},
      {"i16", "short", 2, Kind::signed_integer},
      {"u16", "ushort", 2, Kind::unsigned_integer},
      {"i32", "int", 4, Kind::signed_integer},
      {"u32", "uint", 4, Kind::unsigned_integer},
      {"i64", "long", 8, Kind::signed_integer},
      {"u64", "ulong", 8, Kind::unsigned_integer},
      {"f16", "half", 2, Kind::floating},
      {"f32", "float", 4, Kind::floating},
      {"f64", "double", 8, Kind::floating},
      {"c64", "float2", 8, Kind::complex},
      {"c128", "double2", 16, Kind::complex},
  }};
  const auto index = static_cast<std::size_t>(dtype);
  if (index >= table.size()) fail("{} is not a DType", static_cast<int>(dtype));
  return table[index];
}

template <class T>
constexpr bool is_complex_type = OneOf<T, std::complex<float>, std::complex<double>>;

template <class T>
T read(const Scalar& scalar) {
  T value{};
  std::memcpy(static_cast<void*>(&value), scalar.bytes.data(), sizeof value);
  return value;
}

template <Integer T>
std::string literal(T value) {
  // Plain digits, so that the constant also works in #if and in attributes.
  const auto suffix = fmt::format("{}{}", sizeof(T) >= 4 && std::is_unsigned_v<T> ? "u" : "",
                                  sizeof(T) == 8 ? "L" : "");
  if (std::cmp_greater_equal(value, 0)) return fmt::format("{}{}", +value, suffix);
  // The lowest value has no positive twin to negate.
  if (value == std::numeric_limits<T>::min()) return fmt::format("({}{} - 1)", value + 1, suffix);
  return fmt::format("({}{})", +value, suffix);
}

template <std::floating_point T>
std::string literal(T value) {
  constexpr bool single = std::same_as<T, float>;
  if (std::isnan(value)) {
    const auto bits =
        std::bit_cast<std::conditional_t<single, std::uint32_t, std::uint64_t>>(value);
    return fmt::format("as_{}({})", opencl_name(dtype_of<T>()), literal(bits));
  }
  if (std::isinf(value)) {
    return fmt::format("({}{}INFINITY)", single ? "" : "(double)", value < 0 ? "-" : "");
  }
  // std::to_chars never looks at the locale.
  std::array<char, 32> digits{};
  std::to_chars(digits.begin(), digits.end(), std::abs(value), std::chars_format::hex);
  return fmt::format("({}0x{}{})", std::signbit(value) ? "-" : "", digits.data(),
                     single ? "f" : "");
}

std::string literal(bool value) { return value ? "1" : "0"; }
std::string literal(half value) { return literal(static_cast<float>(value)); }

template <class T>
std::string literal(std::complex<T> value) {
  return fmt::format("(({}2)({}, {}))", opencl_name(dtype_of<T>()), literal(value.real()),
                     literal(value.imag()));
}

}  // namespace

Kind kind_of(DType dtype) { return traits_of(dtype).kind; }
std::string_view opencl_name(DType dtype) { return traits_of(dtype).opencl_name; }

DType real_of(DType dtype) {
  if (!is_complex(dtype)) return dtype;
  return dtype == DType::c64 ? DType::f32 : DType::f64;
}

DType complex_of(DType dtype) { return is_double(inexact_of(dtype)) ? DType::c128 : DType::c64; }

DType inexact_of(DType dtype) {
  if (is_inexact(dtype)) return dtype;
  if (size_of(dtype) == 1) return DType::f16;
  return size_of(dtype) == 2 ? DType::f32 : DType::f64;
}

DType promote(DType a, DType b) {
  if (kind_of(a) > kind_of(b)) std::swap(a, b);
  if (kind_of(a) == kind_of(b) || a == DType::boolean) return size_of(a) > size_of(b) ? a : b;
  if (is_complex(b)) return std::max(complex_of(a), b);
  if (is_inexact(b)) return std::max(inexact_of(a), b);
  // `a` is unsigned and `b` signed.
  if (size_of(b) > size_of(a)) return b;
  if (a == DType::u64) return DType::f64;
  if (a == DType::u32) return DType::i64;
  return a == DType::u16 ? DType::i32 : DType::i16;
}

WideNumber value_of(const Scalar& scalar) {
  return with_type(scalar.dtype, [&]<class T>(T) {
    if constexpr (is_complex_type<T>) {
      return WideNumber(read<T>(scalar));
    } else {
      return WideNumber(static_cast<long double>(read<T>(scalar)));
    }
  });
}

bool fits(const Scalar& scalar, DType dtype) {
  if (scalar.dtype == dtype) return true;
  const auto value = value_of(scalar);
  if (value.imag() != 0 && !is_complex(dtype)) return false;
  return with_type(dtype, [&]<class T>(T) {
    if constexpr (std::integral<T>) {
      return value.real() == std::trunc(value.real()) &&
             value.real() >= static_cast<long double>(std::numeric_limits<T>::min()) &&
             value.real() <= static_cast<long double>(std::numeric_limits<T>::max());
    } else {
      const auto rounded = value_of(convert(scalar, dtype));
      return std::isinf(rounded.real()) == std::isinf(value.real()) &&
             std::isinf(rounded.imag()) == std::isinf(value.imag());
    }
  });
}

Scalar convert(const Scalar& scalar, DType dtype) {
  if (scalar.dtype == dtype) return scalar;
  const auto value = value_of(scalar);
  return with_type(dtype, [&]<class T>(T) {
    if constexpr (is_complex_type<T>) {
      return Scalar(T(value));
    } else if constexpr (std::same_as<T, half>) {
      half rounded{};
      rounded.bits = cl_half_from_double(static_cast<double>(value.real()), CL_HALF_RTE);
      return Scalar(rounded);
    } else {
      return Scalar(static_cast<T>(value.real()));
    }
  });
}

std::string describe(const Scalar& scalar) {
  const auto value = value_of(scalar);
  if (!is_inexact(scalar.dtype)) return fmt::format("{:.0f}", value.real());
  const std::complex<double> number(value);
  if (is_complex(scalar.dtype)) return fmt::format("({}, {})", number.real(), number.imag());
  return fmt::format("{}", number.real());
}

std::string opencl_literal(const Scalar& scalar) {
  return with_type(scalar.dtype, [&]<class T>(T) { return literal(read<T>(scalar)); });
}

}  // namespace detail

half::half(float value) : bits(cl_half_from_float(value, CL_HALF_RTE)) {}
half::operator float() const { return cl_half_to_float(bits); }

std::size_t size_of(DType dtype) { return detail::traits_of(dtype).bytes; }
std::string to_string(DType dtype) { return std::string(detail::traits_of(dtype).name); }

}  // namespace gpucompute
