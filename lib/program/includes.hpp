// Includes are pasted into the source before the driver sees it. The text that is hashed is then
// the text that is compiled, and no driver's cache can miss a changed header.
//
// Some lines are obstacles to that: the text alone does not decide what they mean. An include that
// is not found is one, and so is __DATE__. They are harmless in a branch that the preprocessor
// skips, and only the driver knows which branches those are. So each obstacle is preceded by an
// #error. A build that succeeds has proved that none is reached, and one that fails names the
// obstacle, after which the program is built from its own files and not cached.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cache/key.hpp"

namespace gpucompute::detail {

struct SourceFile {
  std::string path;
  std::string text;
};

enum class IncludeStyle { quoted, angled };
using IncludeFinder = std::function<std::optional<SourceFile>(
    const std::string& name, IncludeStyle style, const SourceFile& from)>;

struct Expansion {
  std::string text;
  Manifest manifest;                   // The contents of every file, and no path.
  std::vector<std::string> obstacles;  // "a.h:3 uses __DATE__"
  /// The last obstacle is sure to be reached, and the text stops there.
  bool is_blocked = false;
};

/// Takes time in proportion to the files, as long as headers have guards or #pragma once.
Expansion expand_includes(const SourceFile& source, const IncludeFinder& find);

/// The obstacle that a failed build's log names, if it names one.
std::optional<std::string> obstacle_reached(std::string_view log,
                                            const std::vector<std::string>& obstacles);

}  // namespace gpucompute::detail
