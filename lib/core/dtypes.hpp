// NumPy's type rules, and single numbers of any type.
#pragma once

#include <array>
#include <complex>
#include <gpucompute/dtype.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "core/errors.hpp"

namespace gpucompute::detail {

/// In the order of NumPy's "same kind" casts: a value may move to its own kind or a later one.
enum class Kind { boolean, unsigned_integer, signed_integer, floating, complex };

struct DTypeTraits {
  DType dtype;
  std::string_view name;
  std::string_view opencl_name;  // What a buffer of it is declared with.
  std::size_t bytes;
  Kind kind;
  DType part;     // Of a complex type, its real part. Other types stay.
  DType inexact;  // What NumPy would compute `sqrt` of it in.
};

/// A new dtype takes the next number, and the next row.
// clang-format off
inline constexpr auto dtype_table = std::to_array<DTypeTraits>({
    {DType::boolean, "boolean", "uchar",    1, Kind::boolean,          DType::boolean, DType::f16},
    {DType::i8,      "i8",      "char",     1, Kind::signed_integer,   DType::i8,      DType::f16},
    {DType::u8,      "u8",      "uchar",    1, Kind::unsigned_integer, DType::u8,      DType::f16},
    {DType::i16,     "i16",     "short",    2, Kind::signed_integer,   DType::i16,     DType::f32},
    {DType::u16,     "u16",     "ushort",   2, Kind::unsigned_integer, DType::u16,     DType::f32},
    {DType::i32,     "i32",     "int",      4, Kind::signed_integer,   DType::i32,     DType::f64},
    {DType::u32,     "u32",     "uint",     4, Kind::unsigned_integer, DType::u32,     DType::f64},
    {DType::i64,     "i64",     "long",     8, Kind::signed_integer,   DType::i64,     DType::f64},
    {DType::u64,     "u64",     "ulong",    8, Kind::unsigned_integer, DType::u64,     DType::f64},
    {DType::f16,     "f16",     "half",     2, Kind::floating,         DType::f16,     DType::f16},
    {DType::f32,     "f32",     "float",    4, Kind::floating,         DType::f32,     DType::f32},
    {DType::f64,     "f64",     "double",   8, Kind::floating,         DType::f64,     DType::f64},
    {DType::c64,     "c64",     "float2",   8, Kind::complex,          DType::f32,     DType::c64},
    {DType::c128,    "c128",    "double2", 16, Kind::complex,          DType::f64,     DType::c128},
});
// clang-format on

inline constexpr auto all_dtypes = [] {
  std::array<DType, dtype_table.size()> dtypes{};
  for (std::size_t row = 0; row < dtypes.size(); ++row) dtypes[row] = dtype_table[row].dtype;
  return dtypes;
}();

inline const DTypeTraits& traits_of(DType dtype) {
  const auto row = static_cast<std::size_t>(dtype);
  if (row >= dtype_table.size()) fail("{} is not a DType", static_cast<int>(dtype));
  return dtype_table[row];
}

inline Kind kind_of(DType dtype) { return traits_of(dtype).kind; }
inline DType real_of(DType dtype) { return traits_of(dtype).part; }
inline DType inexact_of(DType dtype) { return traits_of(dtype).inexact; }
inline std::string_view opencl_name(DType dtype) { return traits_of(dtype).opencl_name; }
inline std::int64_t item_bytes(DType dtype) {
  return static_cast<std::int64_t>(traits_of(dtype).bytes);
}

inline bool is_complex(DType dtype) { return kind_of(dtype) == Kind::complex; }
inline bool is_inexact(DType dtype) { return kind_of(dtype) >= Kind::floating; }
inline bool is_integer(DType dtype) { return !is_inexact(dtype) && dtype != DType::boolean; }
inline bool is_double(DType dtype) { return real_of(dtype) == DType::f64; }

/// The narrowest type of this kind with at least this many bytes, if there is one.
std::optional<DType> narrowest(Kind kind, std::size_t bytes);
/// The complex type that holds every value of `dtype`.
DType complex_of(DType dtype);
/// numpy.promote_types.
DType promote(DType a, DType b);

/// Calls `function` with a zero of the dtype's C++ type.
template <class F>
decltype(auto) with_type(DType dtype, F&& function) {
  switch (dtype) {
    case DType::boolean: return function(bool{});
    case DType::i8: return function(std::int8_t{});
    case DType::u8: return function(std::uint8_t{});
    case DType::i16: return function(std::int16_t{});
    case DType::u16: return function(std::uint16_t{});
    case DType::i32: return function(std::int32_t{});
    case DType::u32: return function(std::uint32_t{});
    case DType::i64: return function(std::int64_t{});
    case DType::u64: return function(std::uint64_t{});
    case DType::f16: return function(half{});
    case DType::f32: return function(float{});
    case DType::f64: return function(double{});
    case DType::c64: return function(std::complex<float>{});
    default: return function(std::complex<double>{});
  }
}

/// Holds every value of every dtype exactly.
using WideNumber = std::complex<long double>;

WideNumber value_of(const Scalar& scalar);
/// Whether `dtype` holds the value with nothing lost but rounding.
bool fits(const Scalar& scalar, DType dtype);
/// An integer `dtype` needs a value that fits. Other types round, and drop an imaginary part.
Scalar convert(const Scalar& scalar, DType dtype);
std::string describe(const Scalar& scalar);
/// OpenCL C text with exactly this value.
std::string opencl_literal(const Scalar& scalar);

}  // namespace gpucompute::detail
