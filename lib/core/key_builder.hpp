#pragma once

#include <fmt/format.h>

#include <cstring>
#include <gpucompute/tensor.hpp>

namespace gpucompute::detail {

/// Makes the key of an in-memory cache, on the stack unless it is long. Each list and text carries
/// its length, so that different values never give the same bytes.
class KeyBuilder {
 public:
  template <class... Parts>
  void add(const Parts&... parts) {
    (append(parts), ...);
  }
  std::string_view bytes() const { return {bytes_.data(), bytes_.size()}; }

 private:
  void append_bytes(const void* start, std::size_t count) {
    const auto used = bytes_.size();
    bytes_.resize(used + count);
    std::memcpy(bytes_.data() + used, start, count);
  }
  template <class T>
  requires std::is_arithmetic_v<T> || std::is_enum_v<T>
  void append(T number) { append_bytes(&number, sizeof number); }
  void append(std::string_view text) {
    append(static_cast<std::uint32_t>(text.size()));
    append_bytes(text.data(), text.size());
  }
  void append(const Dims& dims) {
    append(static_cast<std::uint8_t>(dims.size()));
    for (const auto value : dims) append(value);
  }
  void append(const Layout& layout) {
    add(layout.dtype, layout.offset, layout.shape, layout.strides);
  }

  fmt::memory_buffer bytes_;
};

}  // namespace gpucompute::detail
