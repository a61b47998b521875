// Includes are pasted into the source before the driver sees it. The text that is hashed is then
// the text that is compiled, and no driver's cache can miss a changed header.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "cache/key.hpp"

namespace gpucompute::detail {

struct SourceFile {
  std::string path;
  std::string text;
};

enum class IncludeStyle { quoted, angled };
using IncludeFinder = std::function<std::optional<SourceFile>(
    const std::string& name, IncludeStyle style, const SourceFile& from)>;

/// An include that is not found becomes an #error with this text. A build that succeeds has
/// therefore proved that the preprocessor skips it.
constexpr std::string_view missing_include_marker = "gpucompute: include not found";

struct Expansion {
  std::string text;
  Manifest manifest;  // The contents of every file, and no path.
};

/// Nothing if the text does not decide the result, as with an include named by a macro.
std::optional<Expansion> expand_includes(const SourceFile& source, const IncludeFinder& find);

std::string_view without_byte_order_mark(std::string_view text);
std::string line_directive(std::size_t line, const std::string& path);

/// NVIDIA's log ignores #line. This turns its "<kernel>:N" into the user's file and line.
std::string locate_errors(const std::string& log, std::string_view text);

}  // namespace gpucompute::detail
