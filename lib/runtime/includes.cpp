#include "runtime/includes.hpp"

#include <algorithm>
#include <set>
#include <vector>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace gpucompute::detail {
namespace {

constexpr std::size_t max_expansion_bytes = 64 << 20;

/// Where the line that holds `from` ends, following backslashes onto further lines.
std::size_t end_of_line(std::string_view text, std::size_t from) {
  auto end = text.find('\n', from);
  while (end != std::string_view::npos && end > 0 && text[end - 1] == '\\')
    end = text.find('\n', end + 1);
  return std::min(end, text.size());
}

std::size_t end_of_literal(std::string_view text, std::size_t start) {
  auto at = start + 1;
  while (at < text.size() && text[at] != text[start] && text[at] != '\n')
    at += text[at] == '\\' ? 2U : 1U;
  return std::min(at + 1, text.size());
}

/// Blanks out comments, keeping every line and column.
std::string without_comments(std::string_view text) {
  std::string code;
  for (std::size_t at = 0; at < text.size();) {
    const auto rest = text.substr(at);
    auto end = at + 1;
    bool is_comment = false;
    if (rest.starts_with("//")) {
      end = end_of_line(text, at);
      is_comment = true;
    } else if (rest.starts_with("/*")) {
      const auto close = text.find("*/", at + 2);
      is_comment = close != std::string_view::npos;  // Otherwise the compiler reports it.
      end = is_comment ? close + 2 : text.size();
    } else if (rest.front() == '"' || rest.front() == '\'') {
      end = end_of_literal(text, at);
    }
    for (; at < end; ++at) {
      if (!is_comment) {
        code += text[at];
      } else {
        code += text[at] == '\n' ? "\\\n" : " ";  // A line break in a comment ends no directive.
      }
    }
  }
  return code;
}

struct Directive {
  std::string name, argument;
};

Directive parse_directive(std::string_view line) {
  const auto joined = replace_all(std::string(line), "\\\n", "");
  auto rest = trim(joined);
  if (!rest.starts_with('#')) return {};
  rest = trim(rest.substr(1));
  const auto* stop = std::ranges::find_if_not(rest, is_identifier_character);
  return {{rest.begin(), stop}, std::string(trim({stop, rest.end()}))};
}

class Expander {
 public:
  explicit Expander(const IncludeFinder& find) : find_(find) {}

  std::optional<Expansion> run(const SourceFile& source) {
    if (!paste(source, "source")) return std::nullopt;
    return std::move(result_);
  }

 private:
  bool paste(const SourceFile& file, const std::string& field) {
    const auto text = replace_all(
        replace_all(std::string(without_byte_order_mark(file.text)), "\r\n", "\n"), "\r", "\n");
    const auto code = without_comments(text);
    for (const auto* opaque : {"__has_include", "__DATE__", "__TIME__", "__TIMESTAMP__"}) {
      if (contains(code, opaque)) return false;
    }
    // A file's number tells one file under two names from two equal files, as #pragma once does.
    const auto number = numbers_.try_emplace(file.path, numbers_.size()).first->second;
    result_.manifest[field] +=
        number == 0 ? digest(text) : fmt::format("{} {};", number, digest(text));
    if (contains(code, "__FILE__")) result_.manifest["use of __FILE__"] = "";

    open_files_.push_back(file.path);
    const auto start = result_.text.size();
    const bool pasted = paste_lines(file, code);
    open_files_.pop_back();
    if (once_.contains(file.path)) {
      result_.text.insert(
          start, fmt::format("#ifndef GPUCOMPUTE_ONCE_{0}\n#define GPUCOMPUTE_ONCE_{0}\n", number));
      result_.text += "#endif\n";
    }
    if (open_files_.empty() && result_.manifest.contains("use of __FILE__")) {
      for (const auto& [path, index] : numbers_) result_.manifest["use of __FILE__"] += path + '\n';
    }
    return pasted && result_.text.size() <= max_expansion_bytes;
  }

  bool paste_lines(const SourceFile& file, std::string_view code) {
    std::size_t next_line = 1;
    bool has_included = false;
    result_.text += line_directive(next_line, file.path);
    for (std::size_t at = 0; at < code.size();) {
      const auto line = code.substr(at, end_of_line(code, at) - at);
      at += line.size() + 1;
      next_line += 1 + static_cast<std::size_t>(std::ranges::count(line, '\n'));
      const auto [name, argument] = parse_directive(line);
      if (name == "include_next" || name == "import") return false;
      if (name == "include") {
        if (!include(argument, file)) return false;
        has_included = true;
      } else if (name == "pragma" && argument == "once") {
        once_.insert(file.path);
      } else {
        result_.text.append(line) += '\n';
        // A skipped branch skips the #line directives inside it too.
        if (!has_included || !(name == "endif" || name.starts_with("el"))) continue;
      }
      result_.text += line_directive(next_line, file.path);
    }
    return true;
  }

  bool include(const std::string& argument, const SourceFile& from) {
    const auto style = argument.starts_with('"') ? IncludeStyle::quoted : IncludeStyle::angled;
    const auto close = argument.find(style == IncludeStyle::quoted ? '"' : '>', 1);
    if (close == std::string::npos || (style == IncludeStyle::angled && argument.front() != '<'))
      return false;
    const auto name = argument.substr(1, close - 1);
    const auto header = find_(name, style, from);
    // A file that includes itself gets one more round, in which its guard should stop it.
    if (header && std::ranges::count(open_files_, header->path) < 2)
      return paste(*header, "header " + name);
    result_.manifest["header " + name] += "missing;";
    result_.text += fmt::format("#error {}\n", missing_include_marker);
    return true;
  }

  const IncludeFinder& find_;
  Expansion result_;
  std::map<std::string, std::size_t> numbers_;
  std::set<std::string> once_;
  std::vector<std::string> open_files_;
};

/// "file:line" of a line of the expanded text.
std::string origin_of(std::string_view text, std::int64_t wanted) {
  std::string path = "<constants>";
  std::int64_t line = 1;
  for (std::size_t at = 0; wanted > 1 && at < text.size(); --wanted, ++line) {
    const auto row = text.substr(at, text.find('\n', at) - at);
    at += row.size() + 1;
    const auto quote = row.find(" \"");
    if (!row.starts_with("#line ") || quote == std::string_view::npos) continue;
    line = parse_integer(trim(row.substr(5, quote - 5))).value_or(1) - 1;
    path = row.substr(quote + 2, row.rfind('"') - quote - 2);
  }
  return fmt::format("{}:{}", path, line);
}

}  // namespace

std::optional<Expansion> expand_includes(const SourceFile& source, const IncludeFinder& find) {
  return Expander(find).run(source);
}

std::string_view without_byte_order_mark(std::string_view text) {
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

std::string line_directive(std::size_t line, const std::string& path) {
  const auto escaped =
      replace_all(replace_all(replace_all(path, "\\", "\\\\"), "\"", "\\\""), "\n", "\\n");
  return fmt::format("#line {} \"{}\"\n", line, escaped);
}

std::string locate_errors(const std::string& log, std::string_view text) {
  constexpr std::string_view prefix = "<kernel>:";
  std::string located;
  for (const auto& row : split(log, '\n')) {
    // NVIDIA says this of every kernel.
    if (contains(row, "is a kernel, so overriding noinline attribute")) continue;
    const auto stop = row.find(':', prefix.size());
    const auto line = row.starts_with(prefix) && stop != std::string::npos
                          ? parse_integer(row.substr(prefix.size(), stop - prefix.size()))
                          : std::nullopt;
    located += (line ? origin_of(text, *line) + row.substr(stop) : row) + '\n';
  }
  return std::string(trim(located));
}

}  // namespace gpucompute::detail
