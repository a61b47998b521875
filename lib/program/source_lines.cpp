#include "program/source_lines.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace gpucompute::detail {
namespace {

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

SourceLine parse_line(std::string_view text, std::size_t number) {
  SourceLine line{std::string(text), number, "", ""};
  const auto joined = replace_all(line.text, "\\\n", "");
  if (!trim(joined).starts_with('#')) return line;
  const auto rest = trim(trim(joined).substr(1));
  line.directive = first_word(rest);
  line.argument = trim(rest.substr(line.directive.size()));
  return line;
}

bool is_blank(const SourceLine& line) {
  return line.text.find_first_not_of(" \t\n\\") == std::string::npos;
}

/// X, of `#ifndef X` and of `#if !defined(X)`.
std::string macro_that_must_be_unset(const SourceLine& line) {
  auto condition = line.argument;
  std::erase_if(condition, [](char letter) { return contains(" \t()", {&letter, 1}); });
  constexpr std::string_view negation = "!defined";
  if (line.directive == "if" && condition.starts_with(negation))
    return condition.substr(negation.size());
  return line.directive == "ifndef" ? condition : "";
}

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

std::size_t SourceLine::next_number() const {
  return number + 1 + static_cast<std::size_t>(std::ranges::count(text, '\n'));
}

std::string_view without_byte_order_mark(std::string_view text) {
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

std::string with_plain_line_ends(std::string_view text) {
  return replace_all(replace_all(std::string(without_byte_order_mark(text)), "\r\n", "\n"), "\r",
                     "\n");
}

std::vector<SourceLine> split_lines(std::string_view text) {
  const auto code = without_comments(text);
  std::vector<SourceLine> lines;
  for (std::size_t at = 0; at < code.size(); at += lines.back().text.size() + 1) {
    lines.push_back(parse_line(std::string_view(code).substr(at, end_of_line(code, at) - at),
                               lines.empty() ? 1 : lines.back().next_number()));
  }
  return lines;
}

std::optional<IncludeGuard> find_include_guard(const std::vector<SourceLine>& lines) {
  const auto is_blank_from = [](auto first, auto last) {
    return std::all_of(first, last, is_blank);
  };
  auto opening = lines.begin();
  auto definition = lines.end();
  bool has_else = false;
  bool has_include = false;
  std::string macro;
  int depth = 0;
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    if (depth == 0) {
      opening = line;
      macro = macro_that_must_be_unset(*line);
      definition = lines.end();
      has_else = has_include = false;
    }
    has_else |= depth == 1 && line->switches_branch();
    has_include |= line->directive == "include";
    if (depth == 1 && line->directive == "define" && first_word(line->argument) == macro)
      definition = line;
    depth += (line->opens_branch() ? 1 : 0) - (line->closes_branch() ? 1 : 0);
    if (depth > 0 || has_else || definition == lines.end() || !is_identifier(macro)) continue;
    const bool is_whole_file =
        is_blank_from(lines.begin(), opening) && is_blank_from(line + 1, lines.end());
    if (is_whole_file || (has_include && is_blank_from(opening + 1, definition)))
      return IncludeGuard{macro, &*opening, &*line, is_whole_file};
  }
  return std::nullopt;
}

std::string_view first_word(std::string_view text) {
  text = trim(text);
  return {text.begin(), std::ranges::find_if_not(text, is_identifier_character)};
}

std::string line_directive(std::size_t line, const std::string& path) {
  const auto escaped =
      replace_all(replace_all(replace_all(path, "\\", "\\\\"), "\"", "\\\""), "\n", "\\n");
  return fmt::format("#line {} \"{}\"\n", line, escaped);
}

std::string locate_errors(const std::string& log, std::string_view text) {
  // NVIDIA and Oclgrind ignore #line, and call the text <kernel> and input.cl.
  const bool names_such_a_file = contains(text, "\"input.cl\"");
  std::string located;
  for (const auto& row : split(log, '\n')) {
    // NVIDIA says this of every kernel.
    if (contains(row, "is a kernel, so overriding noinline attribute")) continue;
    const bool is_unplaced =
        row.starts_with("<kernel>:") || (row.starts_with("input.cl:") && !names_such_a_file);
    const auto start = row.find(':') + 1;
    const auto stop = row.find(':', start);
    const auto line = is_unplaced && stop != std::string::npos
                          ? parse_integer(row.substr(start, stop - start))
                          : std::nullopt;
    located += (line ? origin_of(text, *line) + row.substr(stop) : row) + '\n';
  }
  return std::string(trim(located));
}

}  // namespace gpucompute::detail
