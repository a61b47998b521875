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

static_assert(std::ranges::equal(all_dtypes,
                                 [] {
                                   auto by_number = all_dtypes;
                                   for (std::size_t row = 0; row < by_number.size(); ++row)
                                     by_number[row] = static_cast<DType>(row);
                                   return by_number;
                                 }()),
              "each dtype's row must be at its number");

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

std::optional<DType> narrowest(Kind kind, std::size_t bytes) {
  std::optional<DType> best;
  for (const auto& row : dtype_table) {
    if (row.kind == kind && row.bytes >= bytes && (!best || row.bytes < size_of(*best)))
      best = row.dtype;
  }
  return best;
}

DType complex_of(DType dtype) { return is_double(inexact_of(dtype)) ? DType::c128 : DType::c64; }

DType promote(DType a, DType b) {
  if (kind_of(a) > kind_of(b)) std::swap(a, b);
  if (kind_of(a) == kind_of(b) || a == DType::boolean) return size_of(a) > size_of(b) ? a : b;
  if (is_complex(b)) return promote(complex_of(a), b);
  if (is_inexact(b)) return promote(inexact_of(a), b);
  // `a` is unsigned and `b` signed.
  return narrowest(Kind::signed_integer, std::max(2 * size_of(a), size_of(b))).value_or(DType::f64);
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
