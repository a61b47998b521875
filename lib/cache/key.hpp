#pragma once

#include <map>
#include <string>
#include <string_view>

namespace gpucompute::detail {

constexpr std::size_t digest_length = 32;

/// XXH3-128, in hexadecimal.
std::string digest(std::string_view bytes);

/// Everything that a cached result depends on, by name: "source", "constant GAIN", "driver", ...
/// Entries keep theirs, so that a miss can be explained.
using Manifest = std::map<std::string, std::string>;

struct Key {
  std::string hex;
  auto operator<=>(const Key& other) const = default;
};

Key key_of(const Manifest& manifest);
bool is_digest(std::string_view text);

}  // namespace gpucompute::detail
