/// @file
/// Your own kernels: what Context::build takes and gives, and what Queue::launch takes.
#pragma once

#include <cstddef>
#include <filesystem>
#include <gpucompute/tensor.hpp>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

namespace gpucompute {
namespace detail {
class CompiledKernel;
struct CompiledProgram;
}  // namespace detail

/// Text injected as it stands, such as an operator.
struct Token {
  /// What the macro expands to.
  std::string text;
};

/// A value injected as a macro: numbers bit-exact, a DType as its OpenCL C type name.
class GPUCOMPUTE_API Constant {
 public:
  /// A number, as a literal of the same value. A complex one is a `float2` or a `double2`.
  template <Element T>
  Constant(T value) : Constant(detail::Scalar(value)) {}
  /// The type's OpenCL C name: boolean is `uchar`, and c64 is `float2`. Throws InvalidArgument for
  /// a number that is no DType.
  Constant(DType dtype);
  /// The token's text.
  Constant(Token token) : text_(std::move(token.text)) {}

  /// What the macro expands to.
  const std::string& text() const { return text_; }

 private:
  explicit Constant(const detail::Scalar& scalar);

  std::string text_;
};

/// Options of Context::build and Context::build_file.
struct BuildOptions {
  DesignatedOnly _ = {};  ///< Leave it out, and name the other fields.
  /// Macros by name. Each set of values is a program of its own.
  std::map<std::string, Constant> constants = {};
  /// Searched for included files, before the `-I` folders of `flags`.
  std::vector<std::filesystem::path> include_dirs = {};
  /// Options of OpenCL's compiler, such as `-cl-fast-relaxed-math`.
  std::string flags = {};
};

/// A shared handle on one kernel, from Program::kernel. It keeps its program alive, and several
/// threads may launch it at once.
class Kernel {
 private:
  friend detail::Internals;
  std::shared_ptr<detail::CompiledKernel> kernel_;
};

/// A shared handle on compiled kernels, from Context::build.
class GPUCOMPUTE_API Program {
 public:
  /// The kernel of that name. Throws InvalidArgument if there is none, listing those that exist, or
  /// if the Program was never built.
  Kernel kernel(std::string_view name) const;

 private:
  friend detail::Internals;
  std::shared_ptr<detail::CompiledProgram> program_;
};

/// The work-items of a launch.
struct Grid {
  DesignatedOnly _ = {};  ///< Leave it out, and name the other fields.
  /// Their number along 1 to 3 axes, in OpenCL's order: `global[0]` is for `get_global_id(0)`. With
  /// a 0, nothing runs.
  Dims global = {};
  /// The work-group's size along the same axes. Empty: the size that the kernel requires, or else
  /// the library chooses a divisor of `global`.
  Dims local = {};
  /// Raises `global` to whole work-groups of a good size. The kernel must ignore the extra items.
  bool round_up = false;
};

/// A `local` pointer argument.
struct LocalMemory {
  /// The size for each work-group, at least 1.
  std::size_t bytes;
};

/// What Queue::launch takes: a Tensor, or a value that can be copied as bytes and is no pointer or
/// C array.
template <class T>
concept KernelArgument = std::same_as<T, Tensor> ||
    (std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> && !std::is_array_v<T>);

/// The same, chosen at run time. Structs and vectors travel as bytes.
using AnyArgument = std::variant<Tensor, std::int64_t, std::uint64_t, double, std::complex<double>,
                                 LocalMemory, std::vector<std::byte>>;

namespace detail {

/// A kernel argument without its C++ type. Structs and vectors travel as bytes.
using Argument = std::variant<const Tensor*, Scalar, LocalMemory, std::span<const std::byte>>;

template <KernelArgument T>
Argument to_argument(const T& value) {
  if constexpr (std::same_as<T, Tensor>) {
    return &value;
  } else if constexpr (std::same_as<T, LocalMemory>) {
    return value;
  } else if constexpr (Element<T>) {
    return Scalar(value);
  } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    return Scalar(static_cast<std::int64_t>(value));
  } else {
    return std::as_bytes(std::span(&value, 1));
  }
}

}  // namespace detail
}  // namespace gpucompute
