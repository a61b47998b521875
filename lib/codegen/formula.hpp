// An expression as one kernel sees it: a list of instructions, with repeated work merged.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "core/inline_vector.hpp"
#include "expr/node.hpp"

namespace gpucompute::detail {

constexpr int max_instructions = 200;
constexpr int max_operands = 32;
constexpr int max_scalar_words = 32;

/// What fits the 1024 bytes of arguments that every device takes, next to two more operands.
Cost kernel_budget(int rank);

/// How a kernel takes the scalar: in one word, or two for c128.
std::array<std::uint64_t, 2> words_of(const Scalar& scalar);
inline std::size_t word_count(const Scalar& scalar) { return scalar.dtype == DType::c128 ? 2 : 1; }
/// What tells that word from all others while the scalar lives.
inline const void* word_address(const Scalar& scalar, std::size_t word) {
  return &scalar.bytes[word * sizeof(std::uint64_t)];
}

/// What a formula gets of an operand. The names are those of kernels/codegen/walk.cl.
enum class OperandKind : char { value, position, pointer, log };

struct Operand {
  OperandKind kind;
  const Tensor* tensor;  // Of a value or a pointer.
  DType dtype;
  std::int64_t offset;
  Dims strides;  // Broadcast to the kernel's shape.
};
using Operands = InlineVector<Operand, max_operands>;

Operand operand_of(const Tensor& tensor, const Dims& shape);
inline Operand position_operand(const Dims& strides, std::int64_t offset = 0) {
  return {OperandKind::position, nullptr, DType::i64, offset, strides};
}

/// One of several formulas in a kernel, which share their operands and scalars.
struct FormulaPart {
  std::string_view function;  // Its name in the kernel.
  const Node& root;
  Dims shape;
  /// A placeholder, or null. The function takes its element as an argument.
  const Tensor* carried = nullptr;
};

/// Points into the expression, which must outlive it.
class Formula {
 public:
  struct Instruction {
    const Node* node;
    /// The instruction's stretch of `key`: operation, dtype, slot, then one byte for each
    /// argument's instruction. The slot is an index into the operands or the scalar words.
    std::uint32_t start, size;
  };

  struct Function {
    std::string_view name;
    std::size_t first, stop;  // Its instructions; the last is its result.
    std::optional<DType> carried;
  };

  /// The expression has no sources. Operand 0 is left for the output.
  Formula(const Node& root, const Dims& shape);
  /// The shapes have one rank. A load of what a part carries has the slot 0.
  explicit Formula(std::span<const FormulaPart> parts);

  /// False if the expression is too large for one kernel. Nothing else is valid then.
  bool fits() const { return fits_; }
  std::size_t slot_of(const Instruction& instruction) const { return byte(instruction.start + 2); }
  std::size_t argument_of(const Instruction& instruction, std::size_t index) const {
    return byte(instruction.start + 3 + index);
  }

  InlineVector<Instruction, max_instructions> instructions;  // The last is the result.
  InlineVector<Function, 3> functions;                       // None unless it was made of parts.
  Operands operands;
  InlineVector<std::uint64_t, max_scalar_words> scalar_words;
  InlineVector<const void*, max_scalar_words> scalar_sources;  // Where each lies in the expression.
  std::string key;  // Decides the generated arithmetic, and holds no size and no value.

 private:
  std::size_t byte(std::size_t at) const { return static_cast<unsigned char>(key[at]); }
  std::uint8_t visit(const Node& node, int depth);
  std::uint8_t add_operand(const Operand& operand);
  std::uint8_t add_scalar(const Scalar& scalar);

  struct Visit {
    const Node* node;
    std::uint8_t instruction;
  };
  InlineVector<Visit, 2 * std::size_t{max_instructions}> visited_;
  std::size_t first_visit_ = 0, first_instruction_ = 0;  // Of the current part.
  const Dims* shape_;
  const Tensor* carried_ = nullptr;
  Cost budget_;
  bool fits_ = true;
};

}  // namespace gpucompute::detail
