#include "codegen/formula.hpp"

namespace gpucompute::detail {
namespace {

bool is_same(const Operand& a, const Operand& b) {
  if (a.kind != b.kind || a.dtype != b.dtype || a.offset != b.offset || a.strides != b.strides)
    return false;
  if (a.tensor == nullptr) return true;
  // Only its tensor says how far a pointer may reach.
  return &allocation_of(*a.tensor) == &allocation_of(*b.tensor) &&
         (a.kind == OperandKind::value || layout_of(*a.tensor) == layout_of(*b.tensor));
}

}  // namespace

Cost kernel_budget(int rank) {
  constexpr int argument_words = 1024 / 8;
  const int loop_rank = rank + 1;  // A reduction may add an axis of length 1.
  const int fixed_words = loop_rank + 12 + max_scalar_words;
  const int words_per_operand = loop_rank + 2;
  return {max_instructions,
          std::min((argument_words - fixed_words) / words_per_operand, max_operands) - 2,
          max_scalar_words};
}

std::array<std::uint64_t, 2> words_of(const Scalar& scalar) {
  const auto value = scalar.dtype == DType::f16 ? convert(scalar, DType::f32) : scalar;
  return std::bit_cast<std::array<std::uint64_t, 2>>(value.bytes);
}

Operand operand_of(const Tensor& tensor, const Dims& shape) {
  const auto& layout = layout_of(tensor);
  return {OperandKind::value, &tensor, layout.dtype, layout.offset,
          layout.shape == shape ? layout.strides : broadcast_to(layout, shape, "eval").strides};
}

Formula::Formula(const Node& root, const Dims& shape)
    : shape_(&shape), budget_(kernel_budget(rank_of(shape))) {
  key.reserve(96);
  operands.push_back(position_operand(filled(rank_of(shape), 0)));
  visit(root, 0);
}

Formula::Formula(std::span<const FormulaPart> parts)
    : shape_(&parts[0].shape), budget_(kernel_budget(rank_of(*shape_))) {
  operands.push_back(position_operand(filled(rank_of(*shape_), 0)));
  for (const auto& [function, root, shape, carried] : parts) {
    shape_ = &shape;
    carried_ = carried;
    first_visit_ = visited_.size();
    first_instruction_ = instructions.size();
    key += fmt::format("\xFE{}", function);  // No operation has that number.
    visit(root, 0);
    functions.push_back({function, first_instruction_, instructions.size(),
                         carried != nullptr ? std::optional(carried->dtype()) : std::nullopt});
  }
}

std::uint8_t Formula::visit(const Node& node, int depth) {
  for (const auto& earlier : std::span(visited_).subspan(first_visit_)) {
    if (earlier.node == &node) return earlier.instruction;
  }
  fits_ &= depth < max_instructions;
  std::string code{static_cast<char>(node.operation), static_cast<char>(node.dtype), 0};
  for (const auto& argument : node.arguments) {
    if (fits_) code += static_cast<char>(visit(*argument, depth + 1));
  }
  if (const auto* tensor = std::get_if<Tensor>(&node.payload)) {
    const bool is_carried =
        carried_ != nullptr && &allocation_of(*tensor) == &allocation_of(*carried_);
    code[2] = static_cast<char>(
        is_carried ? 0
                   : add_operand(node.operation == Operation::load
                                     ? operand_of(*tensor, *shape_)
                                     : Operand{OperandKind::pointer, tensor, tensor->dtype(),
                                               tensor->offset(), filled(rank_of(*shape_), 0)}));
  } else if (const auto* layout = std::get_if<Layout>(&node.payload)) {
    code[2] = static_cast<char>(add_operand(
        position_operand(broadcast_to(*layout, *shape_, "eval").strides, layout->offset)));
  } else if (node.operation == Operation::check_index) {
    code[2] = static_cast<char>(
        add_operand({OperandKind::log, nullptr, DType::i64, 0, filled(rank_of(*shape_), 0)}));
  } else if (const auto* scalar = std::get_if<Scalar>(&node.payload)) {
    code[2] = static_cast<char>(add_scalar(*scalar));
  } else if (const auto* formula = std::get_if<std::string>(&node.payload)) {
    code +=
        fmt::format("\xFF{}:{}", formula->size(), *formula);  // No instruction has the number 255.
  }
  fits_ &=
      instructions.size() < max_instructions && visited_.size() < 2 * std::size_t{max_instructions};
  if (!fits_) return 0;

  const auto* twin = std::find_if(instructions.begin() + first_instruction_, instructions.end(),
                                  [&](const Instruction& instruction) {
                                    return std::string_view(key).substr(instruction.start,
                                                                        instruction.size) == code;
                                  });
  const auto instruction = static_cast<std::uint8_t>(twin - instructions.begin());
  if (twin == instructions.end()) {
    instructions.push_back(
        {&node, static_cast<std::uint32_t>(key.size()), static_cast<std::uint32_t>(code.size())});
    key += code;
  }
  return visited_.push_back({&node, instruction}).instruction;
}

std::uint8_t Formula::add_operand(const Operand& operand) {
  for (std::size_t at = 1; at < operands.size(); ++at) {
    if (is_same(operands[at], operand)) return static_cast<std::uint8_t>(at);
  }
  fits_ &= std::ssize(operands) <= budget_.operands;
  if (fits_) operands.push_back(operand);
  return static_cast<std::uint8_t>(operands.size() - 1);
}

std::uint8_t Formula::add_scalar(const Scalar& scalar) {
  const auto words = words_of(scalar);
  const auto first = scalar_words.size();
  const auto count = word_count(scalar);
  fits_ &= first + count <= max_scalar_words;
  for (std::size_t at = 0; fits_ && at < count; ++at) {
    scalar_words.push_back(words[at]);
    scalar_sources.push_back(word_address(scalar, at));
  }
  return static_cast<std::uint8_t>(first);
}

}  // namespace gpucompute::detail
