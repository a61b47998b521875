#include "launch/offset_kernel.hpp"

#include "core/errors.hpp"
#include "core/text.hpp"

namespace gpucompute::detail {
namespace {

/// From OpenCL C 2.0 on a program may have variables, which a second program would not share.
bool may_hold_state(const std::string& flags) {
  return contains(flags, "-cl-std=") && !contains(flags, "-cl-std=CL1");
}

std::string caller_of(const CompiledKernel& kernel, const std::string& name) {
  std::vector<std::string> parameters;
  std::vector<std::string> offsets;
  std::vector<std::string> arguments;
  for (auto parameter : kernel.program().metadata.signatures.at(kernel.name())) {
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
      kernel.limits().local_bytes > device.capabilities().local_bytes_of_any_kernel;
  if (!original || has_local_variables || may_hold_state(original->flags) ||
      kernel.may_widen_pointers()) {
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
