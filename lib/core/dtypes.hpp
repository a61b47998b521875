// NumPy's type rules, and single numbers of any type.
#pragma once

#include <array>
#include <complex>
#include <gpucompute/dtype.hpp>
#include <string>
#include <string_view>

namespace gpucompute::detail {

/// In the order of NumPy's "same kind" casts: a value may move to its own kind or a later one.
enum class Kind { boolean, unsigned_integer, signed_integer, floating, complex };

inline constexpr std::array all_dtypes{
    DType::boolean, DType::i8,  DType::u8,  DType::i16, DType::u16, DType::i32, DType::u32,
    DType::i64,     DType::u64, DType::f16, DType::f32, DType::f64, DType::c64, DType::c128};

Kind kind_of(DType dtype);
inline bool is_complex(DType dtype) { return kind_of(dtype) == Kind::complex; }
inline bool is_inexact(DType dtype) { return kind_of(dtype) >= Kind::floating; }
inline bool is_integer(DType dtype) { return !is_inexact(dtype) && dtype != DType::boolean; }
inline bool is_double(DType dtype) { return dtype == DType::f64 || dtype == DType::c128; }
inline std::int64_t item_bytes(DType dtype) { return static_cast<std::int64_t>(size_of(dtype)); }

/// The type of one part of a complex type; other types stay.
DType real_of(DType dtype);
DType complex_of(DType dtype);
/// The smallest floating or complex type that NumPy would compute `sqrt` of this type in.
DType inexact_of(DType dtype);
/// numpy.promote_types.
DType promote(DType a, DType b);

/// The OpenCL C type that a buffer of this dtype is declared with.
std::string_view opencl_name(DType dtype);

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
