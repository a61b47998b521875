#include "runtime/offset_kernel.hpp"

#include "core/errors.hpp"
#include "core/text.hpp"
#include "runtime/source_lines.hpp"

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

/// Whether the code might read a parameter's memory as a wider type, counting on the alignment of a
/// buffer's start. In doubt, it might.
bool may_widen_pointers(const std::string& code, const Signature& signature) {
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
  for (const auto token : tokens_of(code)) {
    const bool ends_a_pointer_type =
        follows_star && (token == ")" || token == "\n" || is_in_typedef);
    if (ends_a_pointer_type || token == "union" || contains(token, "aligned") ||
        contains(token, "vector_") || (is_vector_type(token) && !is_parameters_type(token))) {
      return true;
    }
    is_in_typedef = token == "typedef" || (is_in_typedef && token != ";");
    follows_star = token == "*" || (follows_star && is_qualifier(token));
  }
  return contains(code, "##");
}

/// From OpenCL C 2.0 on a program may have variables, which a second program would not share.
bool may_hold_state(const std::string& flags) {
  return contains(flags, "-cl-std=") && !contains(flags, "-cl-std=CL1");
}

std::string caller_of(const CompiledKernel& kernel, const std::string& name) {
  std::vector<std::string> parameters;
  std::vector<std::string> offsets;
  std::vector<std::string> arguments;
  for (auto parameter : kernel.program().notes.signatures.at(kernel.name())) {
    parameter.name = fmt::format("gpucompute_{}", parameters.size());
    parameters.push_back(declaration_of(parameter));
    arguments.push_back(parameter.name);
    if (parameter.space != Space::global) continue;
    offsets.push_back(fmt::format("ulong {}_offset", parameter.name));
    arguments.back() = fmt::format("(global {1})((global char*){0} + {0}_offset)", parameter.name,
                                   parameter.type_name);
  }
  const auto& group = kernel.limits().required_group;
  return fmt::format("\nkernel {} void {}({}, {}) {{ {}({}); }}\n",
                     group[0] == 0 ? ""
                                   : fmt::format("__attribute__((reqd_work_group_size({})))",
                                                 fmt::join(group, ", ")),
                     name, fmt::join(parameters, ", "), fmt::join(offsets, ", "), kernel.name(),
                     fmt::join(arguments, ", "));
}

}  // namespace

std::shared_ptr<CompiledKernel> build_offset_kernel(Device& device, const CompiledKernel& kernel) {
  const auto& original = kernel.program().source;
  // OpenCL leaves open what becomes of the local variables of a kernel that another one calls.
  const bool has_local_variables =
      kernel.limits().local_bytes > device.driver().local_bytes_of_any_kernel();
  if (!original || has_local_variables || may_hold_state(original->flags) ||
      may_widen_pointers(original->flags + '\n' + original->text,
                         kernel.program().notes.signatures.at(kernel.name()))) {
    return nullptr;
  }

  const auto name = "gpucompute_offsets_to_" + kernel.name();
  const auto caller = caller_of(kernel, name);
  ProgramSource source{fmt::format("{}, {} with offsets", original->name, kernel.name()),
                       original->text + caller, original->flags + " -w", original->manifest,
                       Origin::library};
  source.manifest["caller"] = digest(caller);
  try {
    auto built = device.programs().get(source)->kernel(name);
    return built->limits().max_group >= kernel.limits().max_group ? built : nullptr;
  } catch (const BuildError&) {
    return nullptr;  // Or the cache forbids compiling. A copy needs neither.
  }
}

}  // namespace gpucompute::detail
