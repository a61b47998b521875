#include "program/compiler.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <clocale>

#include "core/dtypes.hpp"
#include "core/errors.hpp"
#include "core/text.hpp"
#include "program/source_lines.hpp"

namespace gpucompute::detail {
namespace {

constexpr std::string_view record_parameters = " -cl-kernel-arg-info";

std::vector<std::string> kernels_without_parameters(const cl::Program& program) {
  auto names = split(query<CL_PROGRAM_KERNEL_NAMES>(program), ';');
  std::erase_if(names, [&](const std::string& name) {
    return query<CL_KERNEL_NUM_ARGS>(create<cl::Kernel>("build", program, name.c_str())) != 0;
  });
  return names;
}

}  // namespace

ScopedCLocale::ScopedCLocale() : previous_(::uselocale(::newlocale(LC_ALL_MASK, "C", nullptr))) {}
ScopedCLocale::~ScopedCLocale() { ::freelocale(::uselocale(previous_)); }

cl::Program Compiler::unbuilt(const ProgramSource& source) const {
  if (source.origin != Origin::user_spirv)
    return create<cl::Program>("build", context_, source.text, false);
  // Looked up by name, so that an OpenCL 1.2 loader can still load the library.
  using CreateWithIL = cl_program (*)(cl_context, const void*, std::size_t, cl_int*);
  const auto create_with_il =
      reinterpret_cast<CreateWithIL>(::dlsym(RTLD_DEFAULT, "clCreateProgramWithIL"));
  if (create_with_il == nullptr)
    throw Unsupported("build_spirv: the OpenCL loader is older than 2.1");
  cl_int status = CL_SUCCESS;
  cl::Program program(create_with_il(context_(), source.text.data(), source.text.size(), &status));
  if (status != CL_SUCCESS)
    fail<BuildError>("build_spirv: the driver refused the module ({})", status);
  return program;
}

cl::Program Compiler::compile(const ProgramSource& source) const {
  if (source.origin < Origin::user) return compile_with(source, "");
  try {
    return compile_with(source, record_parameters);
  } catch (const BuildError&) {
    if (!needs_a_parameter_to_record_) throw;
    auto program = compile_with(source, "");
    if (kernels_without_parameters(program).empty()) throw;
    return program;
  }
}

cl::Program Compiler::compile_with(const ProgramSource& source, std::string_view more_flags) const {
  const ScopedCLocale locale;
  auto program = unbuilt(source);
  const auto flags = source.flags + std::string(more_flags);
  const cl_int status =
      clBuildProgram(program.get(), 1, &device_(), flags.c_str(), nullptr, nullptr);
  if (status == CL_INVALID_BUILD_OPTIONS) {
    fail<BuildError>("build: the driver refused the flags '{}'\n{}", source.flags,
                     log_of(program, source));
  }
  if (status != CL_SUCCESS && status != CL_OUT_OF_HOST_MEMORY && status != CL_OUT_OF_RESOURCES) {
    fail<BuildError>("build: {} does not compile:\n{}", source.name, log_of(program, source));
  }
  check(status, "build");
  return program;
}

ProgramMetadata Compiler::read_metadata(const cl::Program& program,
                                        const ProgramSource& source) const {
  if (source.origin < Origin::user) return {};
  // Where such kernels keep a driver from recording, a copy that gives them a parameter is read.
  const auto bare = needs_a_parameter_to_record_ ? kernels_without_parameters(program)
                                                 : std::vector<std::string>();
  std::string macros;
  for (const auto& name : bare)
    macros += fmt::format("#define {0}(gpucompute_void) {0}(int unused)\n", name);
  const auto copy_with = [&](const std::string& more) {
    return plain_source(source.name, macros + source.text + more, source.flags + " -w");
  };
  const auto build_with = [&](const std::string& more) -> std::optional<cl::Program> {
    if (source.origin == Origin::user_spirv) return std::nullopt;
    try {
      return compile_with(copy_with(more), "");
    } catch (const BuildError&) {
      return std::nullopt;
    }
  };
  const auto recorded = bare.empty() ? program : compile_with(copy_with(""), record_parameters);
  auto signatures = read_signatures(recorded, device_, has_f64_, build_with);
  for (const auto& name : bare) signatures.at(name).clear();
  for (auto& [name, signature] : signatures) {
    for (auto& parameter : signature) {
      // SPIR-V's integers have no sign, so the driver's name for them is a guess.
      const bool is_guess = source.origin == Origin::user_spirv &&
                            parameter.space != Space::value && !is_inexact(parameter.element);
      if (is_guess) parameter.type_class = TypeClass::unknown;
    }
  }
  return {log_of(program, source), std::move(signatures)};
}

std::optional<cl::Program> Compiler::load(const std::string& binary,
                                          const std::string& flags) const {
  const ScopedCLocale locale;
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.c_str());
  const std::size_t size = binary.size();
  cl_int status = CL_SUCCESS;
  cl::Program program(
      clCreateProgramWithBinary(context_(), 1, &device_(), &size, &bytes, nullptr, &status));
  if (status != CL_SUCCESS ||
      clBuildProgram(program.get(), 1, &device_(), flags.c_str(), nullptr, nullptr) != CL_SUCCESS)
    return std::nullopt;
  return program;
}

std::string Compiler::binary_of(const cl::Program& program) const {
  // An adopted context may have more devices than ours, and the queries answer for all of them.
  const auto devices = query<CL_PROGRAM_DEVICES>(program);
  const auto ours = static_cast<std::size_t>(std::ranges::find(devices, device_) - devices.begin());
  cl::Program::Binaries binaries;
  if (program.getInfo(CL_PROGRAM_BINARIES, &binaries) != CL_SUCCESS || ours >= binaries.size())
    return {};
  return {binaries[ours].begin(), binaries[ours].end()};
}

std::string Compiler::log_of(const cl::Program& program, const ProgramSource& source) const {
  return locate_errors(query<CL_PROGRAM_BUILD_LOG>(program, device_), source.text);
}

}  // namespace gpucompute::detail
