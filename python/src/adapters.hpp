// How Python's values become the library's.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/complex.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <gpucompute/gpucompute.hpp>

namespace nb = nanobind;

namespace gpucompute::python {

/// NumPy's dtypes, by the numbers of DType. They are never released.
inline std::array<nb::handle, 14> numpy_dtypes;

inline Expr as_expr(const auto& operand) {
  return std::visit(
      []<class T>(T value) -> Expr {
        if constexpr (std::is_pointer_v<T>) {
          return *value;
        } else {
          return value;
        }
      },
      operand);
}

/// What Python passes for a parameter, and how that converts. Unlike a type caster, a conversion
/// here may throw the library's errors.
template <class T>
struct Parameter {
  using Python = T;
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): nanobind holds the argument.
  static T from(T value) { return value; }
};
template <>
struct Parameter<const Expr&> {
  using Python = std::variant<const Tensor*, const Expr*, bool, std::int64_t, std::uint64_t, double,
                              std::complex<double>>;
  static Expr from(const Python& operand) { return as_expr(operand); }
};
template <>
struct Parameter<const std::vector<Expr>&> {
  using Python = const std::vector<Parameter<const Expr&>::Python>&;
  static std::vector<Expr> from(Python operands) {
    std::vector<Expr> converted;
    for (const auto& operand : operands) converted.push_back(as_expr(operand));
    return converted;
  }
};
template <>
struct Parameter<const Dims&> {
  using Python = const std::vector<std::int64_t>&;
  static Dims from(Python integers) { return integers; }
};

template <class Result, class... Args>
auto adapted(Result (*function)(Args...)) {
  return [function](typename Parameter<Args>::Python... args) {
    return function(Parameter<Args>::from(args)...);
  };
}
template <class Result, class Self, class... Args>
auto adapted(Result (Self::*member)(Args...) const) {
  return [member](const Self& self, typename Parameter<Args>::Python... args) {
    return (self.*member)(Parameter<Args>::from(args)...);
  };
}

void bind_formulas(nb::module_& module);
void bind_context(nb::module_& module);
void bind_queue(nb::module_& module);

}  // namespace gpucompute::python

template <>
struct nb::detail::type_caster<gpucompute::DType> {
  NB_TYPE_CASTER(gpucompute::DType, const_name("numpy.dtype[typing.Any]"))

  bool from_python(handle source, std::uint32_t, cleanup_list*) noexcept {
    const auto& known = gpucompute::python::numpy_dtypes;
    const auto* found =
        std::ranges::find(known, source.ptr(), [](handle one) { return one.ptr(); });
    value = static_cast<gpucompute::DType>(found - known.begin());
    return found != known.end();
  }
  static handle from_cpp(gpucompute::DType dtype, rv_policy, cleanup_list*) noexcept {
    return gpucompute::python::numpy_dtypes[static_cast<std::size_t>(dtype)].inc_ref();
  }
};

template <>
struct nb::detail::type_caster<gpucompute::Dims> {
  NB_TYPE_CASTER(gpucompute::Dims, const_name("tuple[int, ...]"))

  static handle from_cpp(const gpucompute::Dims& dims, rv_policy, cleanup_list*) {
    list entries;
    for (const auto entry : dims) entries.append(entry);
    return nb::tuple(entries).release();
  }
};
