#include "program/widening.hpp"

#include <algorithm>
#include <set>

#include "core/text.hpp"
#include "program/source_lines.hpp"

namespace gpucompute::detail {
namespace {

/// Identifiers, and every other character but blanks on its own. Line ends count.
std::vector<std::string_view> tokens_of(std::string_view text) {
  std::vector<std::string_view> tokens;
  while (!text.empty()) {
    const bool is_blank = text[0] == ' ' || text[0] == '\t';
    const auto size =
        is_blank || text[0] == '\n' ? 1 : std::max<std::size_t>(first_word(text).size(), 1);
    if (!is_blank) tokens.push_back(text.substr(0, size));
    text.remove_prefix(size);
  }
  return tokens;
}

bool is_vector_type(std::string_view word) {
  const auto lanes = word.find_first_of("0123456789");
  const auto element = word.substr(0, lanes).substr(word.starts_with('u') ? 1 : 0);
  return lanes != std::string_view::npos &&
         std::set<std::string_view>{"char", "short", "int", "long", "half", "float", "double"}
             .contains(element);
}

bool is_alignment_attribute(std::string_view word) {
  if (word.starts_with("__") && word.size() > 4) word = word.substr(2, word.size() - 4);
  return word == "aligned" || word == "vector_size" || word == "ext_vector_type";
}

}  // namespace

bool may_widen_pointers(const ProgramSource& source, const Signature& signature) {
  const auto code = source.flags + '\n' + replace_all(source.text, "\\\n", "");
  const auto is_parameters_type = [&](std::string_view type) {
    return std::ranges::any_of(signature, [&](const Parameter& parameter) {
      return parameter.space == Space::global && first_word(parameter.type_name) == type;
    });
  };
  const auto is_qualifier = [](std::string_view word) {
    return contains(word, "const") || contains(word, "restrict") || contains(word, "volatile");
  };
  bool follows_star = false;
  bool is_in_typedef = false;
  bool is_in_macro = false;
  for (const auto token : tokens_of(code)) {
    const bool ends_a_pointer_type =
        follows_star && (token == ")" || (token == "\n" && is_in_macro) || is_in_typedef);
    if (ends_a_pointer_type || token == "union" || is_alignment_attribute(token) ||
        token.starts_with("vloada_") || token.starts_with("vstorea_") ||
        (is_vector_type(token) && !is_parameters_type(token))) {
      return true;
    }
    is_in_typedef = token == "typedef" || (is_in_typedef && token != ";");
    is_in_macro = token == "define" || (is_in_macro && token != "\n");
    follows_star = token == "*" || (follows_star && (token == "\n" || is_qualifier(token)));
  }
  return contains(code, "##") || contains(source.flags, "*");
}

}  // namespace gpucompute::detail
