#pragma once

#include <fmt/format.h>

#include <gpucompute/dims.hpp>
#include <gpucompute/error.hpp>
#include <string>
#include <string_view>

template <gpucompute::OneOf<gpucompute::Dims, gpucompute::DType> T>
struct fmt::formatter<T> : fmt::formatter<std::string_view> {
  auto format(const T& value, fmt::format_context& context) const {
    return fmt::formatter<std::string_view>::format(gpucompute::to_string(value), context);
  }
};

namespace gpucompute::detail {

template <class E = InvalidArgument, class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) {
  throw E(fmt::format(message, std::forward<Args>(args)...));
}

/// Whether other code for the same job might succeed. Not so for a lack of memory, a folder that
/// cannot be written, or a cache that forbids compiling.
inline bool is_fault_of_the_kernel(const Error& error) {
  return dynamic_cast<const OutOfMemory*>(&error) == nullptr &&
         dynamic_cast<const IoError*>(&error) == nullptr &&
         dynamic_cast<const CacheMiss*>(&error) == nullptr;
}

/// Prints to stderr, once per process for each `topic`.
void warn_once(const std::string& topic, std::string_view message);

}  // namespace gpucompute::detail
