#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <gpucompute/tensor.hpp>

namespace gpucompute::detail {

/// Makes the key of an in-memory cache, on the stack unless it is long. Each list and text carries
/// its length, so that different values never give the same bytes.
class KeyBuilder {
 public:
  template <class... Parts>
  void add(const Parts&... parts) {
    const auto used = bytes_.size();
    bytes_.resize((used + ... + bytes_in(parts)));
    char* end = bytes_.data() + used;
    ((end = write(end, parts)), ...);
  }
  std::string_view bytes() const { return {bytes_.data(), bytes_.size()}; }

 private:
  template <class T>
  requires std::is_arithmetic_v<T> || std::is_enum_v<T>
  static std::size_t bytes_in(T) { return sizeof(T); }
  static std::size_t bytes_in(std::string_view text) { return sizeof text.size() + text.size(); }
  static std::size_t bytes_in(const Dims& dims) { return 1 + dims.size() * sizeof(std::int64_t); }
  static std::size_t bytes_in(const Layout& layout) {
    return sizeof layout.dtype + sizeof layout.offset + bytes_in(layout.shape) +
           bytes_in(layout.strides);
  }

  /// These give the end of what they wrote.
  template <class T>
  requires std::is_arithmetic_v<T> || std::is_enum_v<T>
  static char* write(char* to, T number) {
    std::memcpy(to, &number, sizeof number);
    return to + sizeof number;
  }
  static char* write(char* to, std::string_view text) {
    return std::ranges::copy(text, write(to, text.size())).out;
  }
  static char* write(char* to, const Dims& dims) {
    to = write(to, static_cast<std::uint8_t>(dims.size()));
    for (const auto value : dims) to = write(to, value);
    return to;
  }
  static char* write(char* to, const Layout& layout) {
    return write(write(write(write(to, layout.dtype), layout.offset), layout.shape),
                 layout.strides);
  }

  fmt::memory_buffer bytes_;
};

}  // namespace gpucompute::detail
