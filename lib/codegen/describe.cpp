#include "codegen/describe.hpp"

#include "core/text.hpp"

namespace gpucompute::detail {
namespace {

/// A shared instruction is written out at each use, which could double the text at every level.
constexpr std::size_t longest_text = 160;

std::string_view symbol_of(Operation operation) {
  switch (operation) {
    case Operation::add: return "+";
    case Operation::subtract: return "-";
    case Operation::multiply: return "*";
    case Operation::divide: return "/";
    case Operation::less: return "<";
    case Operation::less_equal: return "<=";
    case Operation::equal: return "==";
    case Operation::not_equal: return "!=";
    case Operation::bitwise_and: return "&";
    case Operation::bitwise_or: return "|";
    case Operation::bitwise_xor: return "^";
    case Operation::left_shift: return "<<";
    case Operation::right_shift: return ">>";
    default: return "";
  }
}

std::string text_of(const Formula& formula, const Formula::Instruction& instruction,
                    const std::vector<std::string>& earlier, const std::string& carried) {
  const Node& node = *instruction.node;
  const auto symbol = symbol_of(node.operation);
  std::vector<std::string> arguments;
  for (std::size_t at = 0; at < node.arguments.size(); ++at) {
    const auto& text = earlier[formula.argument_of(instruction, at)];
    const bool is_nested = !symbol.empty() && !symbol_of(node.arguments[at]->operation).empty();
    arguments.push_back(is_nested ? "(" + text + ")" : text);
  }
  if (!symbol.empty()) return fmt::format("{} {} {}", arguments[0], symbol, arguments[1]);
  const auto slot = formula.slot_of(instruction);
  switch (node.operation) {
    case Operation::load: return slot == 0 ? carried : fmt::format("x{}", slot);
    case Operation::gather: return fmt::format("x{}[{}]", slot, arguments[0]);
    case Operation::search: return fmt::format("searchsorted(x{}, {})", slot, arguments[0]);
    case Operation::check_index: return fmt::format("checked({})", arguments[0]);
    case Operation::placed: return fmt::format("{} at {}", arguments[1], arguments[0]);
    case Operation::scalar: return fmt::format("s{}", slot + 1);
    case Operation::position: return "index";
    case Operation::cast: return fmt::format("{}({})", node.dtype, arguments[0]);
    case Operation::apply:
      arguments.insert(arguments.begin(), fmt::format("{:?}", std::get<std::string>(node.payload)));
      [[fallthrough]];
    default: return fmt::format("{}({})", name_of(node.operation), fmt::join(arguments, ", "));
  }
}

/// Appends the texts of the instructions up to `stop`.
void add_texts(const Formula& formula, std::size_t stop, const std::string& carried,
               std::vector<std::string>& texts) {
  while (texts.size() < stop) {
    const auto text = text_of(formula, formula.instructions[texts.size()], texts, carried);
    texts.push_back(text.size() > longest_text ? fmt::format("{:.{}}...", text, longest_text)
                                               : text);
  }
}

std::string with_types(const Formula& formula, const std::string& value, std::string_view reduction,
                       DType result) {
  std::map<std::size_t, DType> tensors;
  for (const auto& instruction : formula.instructions) {
    if (std::holds_alternative<Tensor>(instruction.node->payload) &&
        formula.slot_of(instruction) != 0)
      tensors[formula.slot_of(instruction)] = instruction.node->dtype;
  }
  auto text = reduction.empty() ? fmt::format("{} -> {}", value, result)
                                : fmt::format("{}({}) of {}", reduction, value, result);
  for (const auto& [slot, dtype] : tensors)
    text += fmt::format(", {}x{}: {}", slot == tensors.begin()->first ? "with " : "", slot, dtype);
  return text;
}

}  // namespace

std::string describe(const Formula& formula, std::string_view reduction) {
  std::vector<std::string> texts;
  add_texts(formula, formula.instructions.size(), {}, texts);
  return with_types(formula, texts.back(), reduction,
                    formula.instructions[texts.size() - 1].node->dtype);
}

std::string describe(const Formula& formula, std::span<const std::string_view> steps,
                     std::string_view reduction, DType result) {
  std::vector<std::string> texts;
  std::string value = "x0";
  const auto* function = formula.functions.begin();
  for (const auto step : steps) {
    if (function == formula.functions.end() || function->name != step) {
      value = fmt::format("{}({})", step, value);
    } else {
      add_texts(formula, (function++)->stop, value, texts);
      value = texts.back();
    }
  }
  return with_types(formula, value, reduction, result);
}

std::optional<std::string> describe_apply_error(const Formula& formula, std::string_view log) {
  std::vector<std::string> calls;
  for (const auto& instruction : formula.instructions) {
    if (instruction.node->operation != Operation::apply) continue;
    std::vector<DType> dtypes;
    for (const auto& argument : instruction.node->arguments) dtypes.push_back(argument->dtype);
    calls.push_back(fmt::format("'{}' from ({}) to {}",
                                std::get<std::string>(instruction.node->payload),
                                fmt::join(dtypes, ", "), instruction.node->dtype));
  }
  std::vector<std::string> errors;
  for (const auto& line : split(log, '\n')) {
    // Compilers put the place, which is in generated code, before or after the word.
    constexpr std::string_view word = "error: ";
    if (!contains(line, word)) continue;
    auto error = line.substr(line.find(word) + word.size());
    if (const auto place = error.find(".cl:"); place != std::string::npos)
      error.erase(0, error.find(": ", place) + 2);
    errors.push_back(std::move(error));
  }
  if (calls.empty() || errors.empty()) return std::nullopt;
  return fmt::format("apply: {} does not compile: {}", fmt::join(calls, " or "),
                     fmt::join(errors, "; "));
}

}  // namespace gpucompute::detail
