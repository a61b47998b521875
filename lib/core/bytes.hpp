// Little-endian integers in file formats.
#pragma once

#include <concepts>
#include <string>
#include <string_view>

namespace gpucompute::detail {

template <std::unsigned_integral T>
void append_integer(std::string& bytes, T value) {
  for (std::size_t at = 0; at < sizeof value; ++at) bytes += static_cast<char>(value >> (8 * at));
}

template <std::unsigned_integral T>
T integer_at(std::string_view bytes, std::size_t offset) {
  T value = 0;
  for (std::size_t at = 0; at < sizeof value; ++at) {
    value |= static_cast<T>(T{static_cast<unsigned char>(bytes.at(offset + at))} << (8 * at));
  }
  return value;
}

}  // namespace gpucompute::detail
