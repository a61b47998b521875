#include "program/includes.hpp"

#include <algorithm>
#include <span>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "program/source_lines.hpp"

namespace gpucompute::detail {
namespace {

constexpr std::string_view obstacle_marker = "gpucompute_obstacle_";
constexpr std::string_view repeat_marker = "gpucompute_repeat_";
constexpr std::size_t max_expansion_bytes = 64 << 20;
/// A guarded header is pasted again where its earlier copies may have been skipped, up to a point.
constexpr std::size_t max_copies = 8;

/// What a line uses that can change while the files stay the same, or "".
std::string_view changeable_use(const SourceLine& line) {
  for (const std::string_view macro : {"__DATE__", "__TIME__", "__TIMESTAMP__"}) {
    if (contains(line.text, macro)) return macro;
  }
  // Asking whether the operator exists looks for no file.
  const bool only_asks = line.directive.ends_with("def");
  if (only_asks || !contains(line.text, "__has_include")) return "";
  const auto packed = replace_all(replace_all(line.text, " ", ""), "defined(", "defined");
  return contains(replace_all(packed, "defined__has_include", ""), "__has_include")
             ? "__has_include"
             : "";
}

bool is_pragma_once(const SourceLine& line) {
  return line.directive == "pragma" && line.argument == "once";
}

class Expander {
 public:
  explicit Expander(const IncludeFinder& find) : find_(find) {}

  Expansion run(const SourceFile& source) {
    paste(source, "source");
    if (const auto use = result_.manifest.find("use of __FILE__"); use != result_.manifest.end()) {
      for (const auto& [path, number] : numbers_) use->second += path + '\n';
    }
    return std::move(result_);
  }

 private:
  /// The branches of #if that enclose a place, outermost first, without include guards.
  using Branches = std::vector<int>;

  void paste(const SourceFile& file, const std::string& field) {
    const auto text = with_plain_line_ends(file.text);
    const auto lines = split_lines(text);
    // A file's number tells one file under two names from two equal files, as #pragma once does.
    const auto number = numbers_.try_emplace(file.path, numbers_.size()).first->second;
    result_.manifest[field] +=
        number == 0 ? digest(text) : fmt::format("{} {};", number, digest(text));

    const bool is_once = std::ranges::any_of(lines, is_pragma_once);
    const auto guard = find_include_guard(lines);
    const auto macro =
        is_once ? fmt::format("GPUCOMPUTE_ONCE_{}", number) : (guard ? guard->macro : "");
    open_files_.push_back(file.path);
    if (!macro.empty() && is_already_pasted(macro)) {
      const bool has_unguarded_lines = !is_once && !guard->is_whole_file;
      if (has_unguarded_lines) paste_lines(file, {lines.data(), guard->opening}, guard);
      // That is a guess, which the preprocessor confirms.
      result_.text += fmt::format("#ifndef {0}\n#error {1}{0}\n#endif\n", macro, repeat_marker);
      if (has_unguarded_lines)
        paste_lines(file, {guard->closing + 1, lines.data() + lines.size()}, guard);
    } else {
      if (!macro.empty()) copies_[macro].push_back(branches_);
      if (is_once) result_.text += fmt::format("#ifndef {0}\n#define {0}\n", macro);
      paste_lines(file, lines, guard);
      if (is_once) result_.text += "#endif\n";
    }
    open_files_.pop_back();
  }

  /// Whether a copy stands where the preprocessor must have passed on its way here.
  bool is_already_pasted(const std::string& guard) {
    const auto& copies = copies_[guard];
    return copies.size() >= max_copies || std::ranges::any_of(copies, [&](const Branches& copy) {
             return std::ranges::mismatch(copy, branches_).in1 == copy.end();
           });
  }

  void paste_lines(const SourceFile& file, std::span<const SourceLine> lines,
                   const std::optional<IncludeGuard>& guard) {
    result_.text += line_directive(lines.empty() ? 1 : lines.front().number, file.path);
    bool has_moved_lines = false;
    for (const auto& line : lines) {
      if (result_.is_blocked) return;
      const bool is_replaced = paste_line(file, line);
      follow_branches(line, guard && (&line == guard->opening || &line == guard->closing));
      has_moved_lines |= is_replaced;
      // A skipped branch skips the #line directives inside it too.
      if (is_replaced || (has_moved_lines && (line.closes_branch() || line.switches_branch())))
        result_.text += line_directive(line.next_number(), file.path);
    }
  }

  /// False if the line went in as it stands.
  bool paste_line(const SourceFile& file, const SourceLine& line) {
    if (contains(line.text, "__FILE__")) result_.manifest.try_emplace("use of __FILE__");
    if (line.directive == "undef") copies_.erase(std::string(first_word(line.argument)));
    if (line.directive == "include") {
      include(file, line);
    } else if (line.directive == "include_next" || line.directive == "import") {
      add_obstacle(file, line, "uses #" + line.directive);
    } else if (const auto use = changeable_use(line); !use.empty()) {
      if (line.switches_branch()) result_.text += "#elif 1\n";
      add_obstacle(file, line, fmt::format("uses {}", use));
      result_.text += line.text + '\n';
    } else if (!is_pragma_once(line)) {
      result_.text += line.text + '\n';
      return false;
    }
    return true;
  }

  void follow_branches(const SourceLine& line, bool is_guard) {
    depth_ += (line.opens_branch() ? 1 : 0) - (line.closes_branch() ? 1 : 0);
    if (is_guard) return;
    if ((line.closes_branch() || line.switches_branch()) && !branches_.empty())
      branches_.pop_back();
    if (line.opens_branch() || line.switches_branch()) branches_.push_back(++branch_count_);
  }

  void include(const SourceFile& from, const SourceLine& line) {
    const auto& argument = line.argument;
    const auto style = argument.starts_with('"') ? IncludeStyle::quoted : IncludeStyle::angled;
    const auto close = argument.find(style == IncludeStyle::quoted ? '"' : '>', 1);
    if (close == std::string::npos || (style == IncludeStyle::angled && argument.front() != '<'))
      return add_obstacle(from, line, "includes a file that a macro names");
    if (result_.text.size() > max_expansion_bytes) {
      add_obstacle(from, line, "takes the includes past " + format_bytes(max_expansion_bytes));
      result_.is_blocked = true;
      return;
    }
    const auto name = argument.substr(1, close - 1);
    const auto header = find_(name, style, from);
    // A file that includes itself gets one more round, in which its conditions should stop it.
    if (header && std::ranges::count(open_files_, header->path) < 2)
      return paste(*header, "header " + name);
    result_.manifest["header " + name] += "missing;";
    add_obstacle(from, line,
                 fmt::format("includes {}, which {}", name,
                             header ? "includes itself" : "is in none of the include folders"));
  }

  void add_obstacle(const SourceFile& file, const SourceLine& line, const std::string& what) {
    result_.text += fmt::format("#error {}{}\n", obstacle_marker, result_.obstacles.size());
    result_.obstacles.push_back(fmt::format("{}:{} {}", file.path, line.number, what));
    result_.is_blocked = depth_ == 0;
  }

  const IncludeFinder& find_;
  Expansion result_;
  std::map<std::string, std::size_t> numbers_;
  std::vector<std::string> open_files_;
  std::map<std::string, std::vector<Branches>> copies_;  // Where each guard's file was pasted.
  Branches branches_;
  int branch_count_ = 0;
  int depth_ = 0;  // Of #if, with include guards.
};

}  // namespace

Expansion expand_includes(const SourceFile& source, const IncludeFinder& find) {
  return Expander(find).run(source);
}

std::optional<std::string> obstacle_reached(std::string_view log,
                                            const std::vector<std::string>& obstacles) {
  const auto word_after = [&](std::string_view marker) {
    const auto at = log.find(marker);
    return at == std::string_view::npos ? "" : first_word(log.substr(at + marker.size()));
  };
  if (const auto guard = word_after(repeat_marker); !guard.empty())
    return fmt::format(
        "the header that {} guards is needed after its earlier includes were skipped", guard);
  const auto index = parse_integer(word_after(obstacle_marker));
  if (!index || *index >= std::ssize(obstacles)) return std::nullopt;
  return obstacles[static_cast<std::size_t>(*index)];
}

}  // namespace gpucompute::detail
