// As much of the C preprocessor's view of a file as following its includes takes.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpucompute::detail {

/// A logical line: backslashes and comments may carry it over several.
struct SourceLine {
  std::string text;       // With comments blanked out, and every line and column kept.
  std::size_t number;     // Of its first line, from 1.
  std::string directive;  // "include", "ifdef", ... or "".
  std::string argument;

  std::size_t next_number() const;
  bool opens_branch() const { return directive.starts_with("if"); }
  bool switches_branch() const { return directive.starts_with("el"); }
  bool closes_branch() const { return directive == "endif"; }
};

std::string_view without_byte_order_mark(std::string_view text);
/// Also without a byte order mark.
std::string with_plain_line_ends(std::string_view text);
/// `text` has plain line ends.
std::vector<SourceLine> split_lines(std::string_view text);

/// An #ifndef that defines its own macro: around all of a file, or at once and before includes.
struct IncludeGuard {
  std::string macro;
  const SourceLine *opening, *closing;
  bool is_whole_file;
};
std::optional<IncludeGuard> find_include_guard(const std::vector<SourceLine>& lines);

/// The identifier that `text` starts with, after any blanks.
std::string_view first_word(std::string_view text);

std::string line_directive(std::size_t line, const std::string& path);
/// NVIDIA's log ignores #line. This turns its "<kernel>:N" into the user's file and line.
std::string locate_errors(const std::string& log, std::string_view text);

}  // namespace gpucompute::detail
