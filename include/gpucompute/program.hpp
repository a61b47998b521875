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
  std::string text;
};

/// A value injected as a macro: numbers bit-exact, a DType as its OpenCL C type name.
class GPUCOMPUTE_API Constant {
 public:
  template <Element T>
  Constant(T value) : Constant(detail::Scalar(value)) {}
  Constant(DType dtype);
  Constant(Token token) : text_(std::move(token.text)) {}

  /// What the macro expands to.
  const std::string& text() const { return text_; }

 private:
  explicit Constant(const detail::Scalar& scalar);

  std::string text_;
};

struct BuildOptions {
  DesignatedOnly _ = {};
  std::map<std::string, Constant> constants = {};
  std::vector<std::filesystem::path> include_dirs = {};
  std::string flags = {};
};

/// A shared handle on one kernel. Several threads may launch it at once.
class Kernel {
 private:
  friend detail::Internals;
  std::shared_ptr<detail::CompiledKernel> kernel_;
};

class GPUCOMPUTE_API Program {
 public:
  Kernel kernel(std::string_view name) const;

 private:
  friend detail::Internals;
  std::shared_ptr<detail::CompiledProgram> program_;
};

struct Grid {
  DesignatedOnly _ = {};
  Dims global = {};  // In OpenCL's order: global[0] is get_global_id(0).
  Dims local = {};   // Empty: the library chooses a divisor of `global`.
  /// Raises `global` to whole work-groups of a good size. The kernel must ignore the extra items.
  bool round_up = false;
};

/// A `local` pointer argument.
struct LocalMemory {
  std::size_t bytes;
};

template <class T>
concept KernelArgument = std::same_as<T, Tensor> ||
    (std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> && !std::is_array_v<T>);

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
