#include "codegen/codegen.hpp"

#include <set>

#include "codegen/describe.hpp"
#include "core/text.hpp"

namespace gpucompute::detail {
namespace {

/// f16 is computed as f32, and booleans as u8.
DType computed_as(DType dtype) {
  if (dtype == DType::f16) return DType::f32;
  return dtype == DType::boolean ? DType::u8 : dtype;
}

/// The ending of the names of this type's functions in kernels/codegen/ops_*.cl.
std::string function_suffix(DType dtype) { return to_string(computed_as(dtype)); }

std::string_view value_type(DType dtype) { return opencl_name(computed_as(dtype)); }
std::string_view stored_type(DType dtype) {
  return dtype == DType::f16 ? "ushort" : opencl_name(dtype);
}

std::string pack_type(DType dtype, int lanes) {
  const int parts = lanes * (is_complex(dtype) ? 2 : 1);
  return fmt::format("{}{}", stored_type(real_of(dtype)), parts > 1 ? std::to_string(parts) : "");
}

std::string from_storage(const std::string& stored, DType dtype) {
  if (dtype == DType::f16) return fmt::format("half_to_float({})", stored);
  return dtype == DType::boolean ? stored + " != 0" : stored;
}

std::string rounded_to_half(const std::string& value, DType from = DType::f32) {
  return fmt::format("half_to_float(to_half_{}({}))", function_suffix(from), value);
}

std::string conversion(const std::string& value, DType from, DType to) {
  if (is_complex(from) && is_complex(to))
    return fmt::format("convert_{}({})", value_type(to), value);
  if (to == DType::boolean)
    return fmt::format(fmt::runtime(is_complex(from) ? "{0}.x != 0 || {0}.y != 0" : "{0} != 0"),
                       value);
  if (is_complex(from)) return conversion(value + ".x", real_of(from), to);
  if (is_complex(to))
    return fmt::format("({})(({}){}, 0)", value_type(to), value_type(real_of(to)), value);
  if (to == DType::f16) return rounded_to_half(value, from == DType::f64 ? from : DType::f32);
  if (!is_inexact(from) || is_inexact(to)) return value;  // C's own conversion is right.
  const auto via = size_of(to) < 4 ? DType::i32 : (to == DType::u32 ? DType::i64 : to);
  return fmt::format("to_{}_{}({})", opencl_name(via), function_suffix(from), value);
}

std::string scalar_value(std::size_t slot, DType dtype) {
  auto word = fmt::format("scalars.words[{}]", slot);
  if (dtype == DType::c128)
    return fmt::format("as_double2((ulong2)({}, scalars.words[{}]))", word, slot + 1);
  if (computed_as(dtype) == DType::f32) return fmt::format("as_float((uint){})", word);
  return is_inexact(dtype) ? fmt::format("as_{}({})", value_type(dtype), word) : word;
}

std::string user_formula(std::string text, const std::vector<std::string>& arguments, DType dtype) {
  for (auto index = arguments.size(); index-- > 0;)
    text = replace_all(text, fmt::format("${}", index), arguments[index]);
  text = fmt::format("({}\n)", text);  // The formula may end in a comment.
  if (dtype == DType::boolean) return text + " != 0";
  if (is_complex(dtype)) return fmt::format("as_complex_{}{}", dtype, text);
  return dtype == DType::f16 ? rounded_to_half(text) : text;
}

std::string instruction_value(const Formula& formula, const Formula::Instruction& instruction) {
  const Node& node = *instruction.node;
  std::vector<std::string> arguments;
  for (std::size_t at = 0; at < node.arguments.size(); ++at)
    arguments.push_back(fmt::format("v{}", formula.argument_of(instruction, at)));
  const auto slot = formula.slot_of(instruction);
  auto input = slot == 0 ? "carried" : fmt::format("in.x{}", slot);
  const auto call = [&](DType typed_by) {
    const bool steps_in_halves = node.operation == Operation::nextafter && node.dtype == DType::f16;
    auto value = fmt::format("{}{}_{}({})", name_of(node.operation), steps_in_halves ? "_half" : "",
                             function_suffix(typed_by), fmt::join(arguments, ", "));
    return node.dtype == DType::f16 ? rounded_to_half(value) : value;
  };
  switch (node.operation) {
    case Operation::load: return from_storage(input, node.dtype);
    case Operation::gather: {
      const auto element = from_storage(fmt::format("{}[{}]", input, arguments[0]), node.dtype);
      if (arguments.size() == 1) return element;
      return fmt::format("{} ? {} : ({})(0)", arguments[1], element, value_type(node.dtype));
    }
    case Operation::search:
    case Operation::check_index:
      arguments.insert(arguments.begin(), input);
      return call(node.arguments[0]->dtype);
    case Operation::placed: return fmt::format("(*offset = {}, {})", arguments[0], arguments[1]);
    case Operation::position: return input;
    case Operation::scalar: return scalar_value(slot, node.dtype);
    case Operation::cast: return conversion(arguments[0], node.arguments[0]->dtype, node.dtype);
    case Operation::where:
      return fmt::format("{} ? {} : {}", arguments[0], arguments[1], arguments[2]);
    case Operation::make_complex:
      return fmt::format("({})({})", value_type(node.dtype), fmt::join(arguments, ", "));
    case Operation::apply:
      return user_formula(std::get<std::string>(node.payload), arguments, node.dtype);
    case Operation::uniform:
    case Operation::normal: return call(node.dtype);
    default: return call(node.arguments[0]->dtype);
  }
}

std::string functions_of(DType dtype) {
  std::map<std::string, std::string> macros{{"T", std::string(opencl_name(dtype))}};
  std::string_view file = "codegen/ops_integer.cl";
  if (is_complex(dtype)) {
    file = "codegen/ops_complex.cl";
    macros["PART"] = opencl_name(real_of(dtype));
    macros["PART_MAX"] = is_double(dtype) ? "DBL_MAX" : "FLT_MAX";
  } else if (is_inexact(dtype)) {
    file = "codegen/ops_real.cl";
    macros["DIGITS"] = is_double(dtype) ? "53" : "24";
  } else {
    macros["WRAPPING"] = size_of(dtype) == 8 ? "ulong" : "uint";
  }
  std::string before = fmt::format("#define OP(name) name##_{}\n", dtype);
  std::string after = "#undef OP\n";
  for (const auto& [name, value] : macros) {
    before += fmt::format("#define {} {}\n", name, value);
    after += fmt::format("#undef {}\n", name);
  }
  return fmt::format("{}#include \"{}\"\n{}", before, file, after);
}

/// The functions on each type that the formula needs.
std::string includes_of(const Formula& formula, const Device& device) {
  std::set<DType> types;
  bool applies = false;
  for (const auto& instruction : formula.instructions) {
    const Node& node = *instruction.node;
    device.require(node.dtype, "eval");
    types.insert(computed_as(node.dtype));
    if (node.operation == Operation::cast && !is_complex(node.dtype))
      types.insert(computed_as(real_of(node.arguments[0]->dtype)));  // Its functions convert.
    applies |= node.operation == Operation::apply;
  }
  std::string text = "#include \"codegen/walk.cl\"\n";
  if (applies && std::ranges::any_of(types, is_complex)) text += "#include \"complex.cl\"\n";
  for (const DType dtype : types) text += functions_of(dtype);
  return text;
}

std::string definition_of(const Formula& formula, const Formula::Function& function) {
  const Node& root = *formula.instructions[function.stop - 1].node;
  auto text = fmt::format("INLINE {} {}(const Inputs in, const Scalars scalars",
                          stored_type(root.dtype), function.name);
  if (root.operation == Operation::placed) text += ", long* offset";
  if (function.carried) text += fmt::format(", {} carried", stored_type(*function.carried));
  text += ") {\n";
  for (auto at = function.first; at < function.stop; ++at) {
    const auto& instruction = formula.instructions[at];
    text += fmt::format("  const {} v{} = {};\n", value_type(instruction.node->dtype), at,
                        instruction_value(formula, instruction));
  }
  return text + fmt::format("  return {}(v{});\n}}\n",
                            root.dtype == DType::f16 ? "to_half_f32" : "", function.stop - 1);
}

std::string operand_entry(const Formula& formula, const Loops& loops, std::size_t at) {
  constexpr std::array kinds{"VALUE", "POSITION", "POINTER", "LOG"};
  constexpr std::array accesses{"PACKED", "ADJACENT", "STRIDED", "FIXED"};
  const Operand& operand = formula.operands[at];
  return fmt::format(" X({}, {}, {}, {}, {})", at, stored_type(operand.dtype),
                     pack_type(operand.dtype, loops.lanes()),
                     kinds.at(static_cast<std::size_t>(operand.kind)),
                     accesses.at(static_cast<std::size_t>(loops.access(at))));
}

std::string input_list(const Formula& formula, const Loops& loops,
                       const Formula::Function& function) {
  std::set<std::size_t> slots;
  for (auto at = function.first; at < function.stop; ++at) {
    const auto& instruction = formula.instructions[at];
    if (instruction.node->operation != Operation::scalar && formula.slot_of(instruction) != 0)
      slots.insert(formula.slot_of(instruction));
  }
  auto text = fmt::format("#define INPUTS_OF_{}(X)", function.name);
  for (const auto slot : slots) text += operand_entry(formula, loops, slot);
  return text + '\n';
}

std::string formula_file(const Formula& formula, const Loops& loops, const Device& device) {
  const auto count = formula.instructions.size();
  const DType result = formula.instructions[count - 1].node->dtype;
  auto text =
      fmt::format("{}#define RESULT_OP(name) name##_{}\ntypedef {} Result;\n",
                  includes_of(formula, device), function_suffix(result), stored_type(result));
  if (formula.functions.empty()) return text + definition_of(formula, {"formula", 0, count, {}});
  for (const auto& function : formula.functions)
    text += input_list(formula, loops, function) + definition_of(formula, function);
  return text;
}

std::string operands_file(const Formula& formula, const Loops& loops, const Device& device) {
  // Unrolled lanes stay in registers, but a CPU's compiler takes long over many copies of a
  // formula.
  const bool unrolls = !device.is_cpu() || formula.instructions.size() <= 6;
  auto text = fmt::format(
      "#define RANK {}\n#define LANE_LOOP {}\n#define LANES {}\n#define GROUP {}\n#define OPERANDS "
      "{}\n"
      "#define SCALAR_WORDS {}\n#define WALK_BYTES {}\n#define UNROLL {}\n#define OUTPUT(X)",
      loops.rank(), loops.lane_loop(), loops.lanes(), loops.group(), formula.operands.size(),
      std::max<std::size_t>(formula.scalar_words.size(), 1), loops.walk_bytes(),
      unrolls ? "_Pragma(\"unroll\")" : "");
  for (std::size_t at = 0; at < formula.operands.size(); ++at) {
    text += operand_entry(formula, loops, at);
    if (at == 0) text += "\n#define EACH_INPUT(X)";
  }
  return text + '\n';
}

void append_key(std::string& key, std::string_view kernel, const Macros& macros) {
  key += kernel;
  for (const auto& [name, value] : macros) key.append(" ").append(name).append("=").append(value);
}

BuildOptions options_of(const Macros& macros) {
  BuildOptions options;
  for (const auto& [name, value] : macros) options.constants.emplace(name, Token{value});
  return options;
}

}  // namespace

std::vector<SourceFile> generated_files(const Formula& formula, const Loops& loops,
                                        const Device& device) {
  return {{"codegen/operands.cl", operands_file(formula, loops, device)},
          {formula.functions.empty() ? "codegen/formula.cl" : "codegen/formulas.cl",
           formula_file(formula, loops, device)}};
}

std::string formula_flags(const Device& device) {
  return device.limits().rounds_division_correctly ? "-cl-fp32-correctly-rounded-divide-sqrt" : "";
}

std::shared_ptr<CompiledKernel> build_elementwise(Frame frame, const Formula& formula,
                                                  const Loops& loops, Device& device) {
  frame.options.flags = fmt::format("{} {}", formula_flags(device), frame.options.flags);
  auto source = library_source(fmt::format("ops/{}.cl", frame.kernel), frame.options,
                               generated_files(formula, loops, device));
  source.name = fmt::format(
      "{}: {}", frame.kernel,
      frame.description.empty() ? describe(formula, frame.reduction) : frame.description);
  try {
    return device.programs().get(source)->kernel(frame.kernel);
  } catch (const BuildError& error) {
    const auto message = describe_apply_error(formula, error.what());
    if (!message) throw;
    throw BuildError(*message);
  }
}

std::shared_ptr<CompiledKernel> find_elementwise(std::string_view kernel, std::string_view purpose,
                                                 const Macros& macros, const Formula& formula,
                                                 const Loops& loops, Device& device) {
  auto key = formula.key;
  loops.append_key(key);
  append_key(key, kernel, macros);
  return device.programs().kernel(key, [&] {
    return build_elementwise({kernel, purpose, options_of(macros)}, formula, loops, device);
  });
}

std::shared_ptr<CompiledKernel> find_kernel(const std::string& kernel, const Macros& macros,
                                            Device& device, const std::string& flags) {
  auto key = flags;
  append_key(key, kernel, macros);
  return device.programs().kernel(key, [&] {
    auto options = options_of(macros);
    options.flags = flags;
    return device.programs()
        .get(library_source(fmt::format("ops/{}.cl", kernel), options))
        ->kernel(kernel);
  });
}

}  // namespace gpucompute::detail
