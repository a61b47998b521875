#include "cache/key.hpp"

#include <fmt/format.h>
#include <xxhash.h>

namespace gpucompute::detail {

std::string digest(std::string_view bytes) {
  const auto hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

Key key_of(const Manifest& manifest) {
  std::string text;
  for (const auto& [name, value] : manifest) {
    // The lengths keep one field from running into the next.
    text += fmt::format("{}:{}{}:{}", name.size(), name, value.size(), value);
  }
  return {digest(text)};
}

bool is_digest(std::string_view text) {
  return text.size() == digest_length &&
         text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

}  // namespace gpucompute::detail
