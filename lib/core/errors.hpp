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

/// Prints to stderr, once per process for each `topic`.
void warn_once(const std::string& topic, std::string_view message);

}  // namespace gpucompute::detail
