#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpucompute::detail {

/// Empty if unset.
std::string environment(const char* name);

std::string lowercase(std::string_view text);
std::string_view trim(std::string_view text);
bool contains(std::string_view text, std::string_view part);
bool is_identifier(std::string_view text);
bool is_identifier_character(char letter);
std::string replace_all(std::string text, std::string_view from, std::string_view to);

/// Leaves out empty pieces.
std::vector<std::string> split(std::string_view text, char separator);

/// Nothing unless all of `text` is a decimal integer.
std::optional<std::int64_t> parse_integer(std::string_view text);

/// Reads sizes such as "4096", "500M" and "1.5GiB". Every suffix is a power of 1024.
std::uint64_t parse_bytes(std::string_view text, std::string_view setting);
std::string format_bytes(std::uint64_t bytes);

}  // namespace gpucompute::detail
