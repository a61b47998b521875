#include "core/text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>

#include "core/errors.hpp"

namespace gpucompute::detail {

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string lowercase(std::string_view text) {
  std::string result(text);
  for (char& letter : result) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return result;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool is_identifier_character(char letter) {
  return letter == '_' || (letter >= '0' && letter <= '9') || (letter >= 'a' && letter <= 'z') ||
         (letter >= 'A' && letter <= 'Z');
}

bool is_identifier(std::string_view text) {
  return !text.empty() && text.front() > '9' && std::ranges::all_of(text, is_identifier_character);
}

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  for (std::size_t start = 0; start < text.size();) {
    const auto stop = std::min(text.find(separator, start), text.size());
    if (stop > start) pieces.emplace_back(text.substr(start, stop - start));
    start = stop + 1;
  }
  return pieces;
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  std::int64_t value = 0;
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || stop != text.end()) return std::nullopt;
  return value;
}

std::uint64_t parse_bytes(std::string_view text, std::string_view setting) {
  text = trim(text);
  double number = -1;
  const char* stop = std::from_chars(text.begin(), text.end(), number).ptr;
  auto unit = lowercase(trim({stop, text.end()}));
  if (unit.ends_with('b')) unit.pop_back();
  if (unit.size() == 2 && unit.back() == 'i') unit.pop_back();
  constexpr std::array<std::string_view, 5> units{"", "k", "m", "g", "t"};
  const auto* found = std::ranges::find(units, unit);
  const double bytes = std::ldexp(number, 10 * static_cast<int>(found - units.begin()));
  if (found == units.end() || !(bytes >= 0 && bytes < 0x1p63)) {
    fail("{}: '{}' is not a size; write one such as 500M or 2G", setting, text);
  }
  return static_cast<std::uint64_t>(bytes);
}

std::string format_bytes(std::uint64_t bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  auto number = static_cast<double>(bytes);
  for (const char* unit : {"KiB", "MiB", "GiB"}) {
    number /= 1024;
    if (number < 1024) return fmt::format("{:.1f} {}", number, unit);
  }
  return fmt::format("{:.1f} TiB", number / 1024);
}

}  // namespace gpucompute::detail
