#include "program/compiler.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <clocale>

#include "core/dtypes.hpp"
#include "core/errors.hpp"
#include "program/source_lines.hpp"

namespace gpucompute::detail {

ScopedCLocale::ScopedCLocale() : previous_(::uselocale(::newlocale(LC_ALL_MASK, "C", nullptr))) {}
ScopedCLocale::~ScopedCLocale() { ::freelocale(::uselocale(previous_)); }

ProgramHandle Compiler::create(const ProgramSource& source) const {
  const char* text = source.text.c_str();
  const std::size_t size = source.text.size();
  if (source.origin != Origin::user_spirv) {
    return ProgramHandle::create("build", clCreateProgramWithSource, context_, 1U, &text, &size);
  }
  // Looked up by name, so that an OpenCL 1.2 loader can still load the library.
  using CreateWithIL = cl_program (*)(cl_context, const void*, std::size_t, cl_int*);
  const auto create_with_il =
      reinterpret_cast<CreateWithIL>(::dlsym(RTLD_DEFAULT, "clCreateProgramWithIL"));
  if (create_with_il == nullptr)
    throw Unsupported("build_spirv: the OpenCL loader is older than 2.1");
  cl_int status = CL_SUCCESS;
  ProgramHandle program(create_with_il(context_, text, size, &status));
  if (status != CL_SUCCESS)
    fail<BuildError>("build_spirv: the driver refused the module ({})", status);
  return program;
}

ProgramHandle Compiler::compile(const ProgramSource& source) const {
  const ScopedCLocale locale;
  auto program = create(source);
  const auto flags = source.flags + (source.origin >= Origin::user ? " -cl-kernel-arg-info" : "");
  const cl_int status = clBuildProgram(program.get(), 1, &device_, flags.c_str(), nullptr, nullptr);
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

ProgramNotes Compiler::take_notes(const ProgramHandle& program, const ProgramSource& source) const {
  if (source.origin < Origin::user) return {};
  const auto build_with = [&](const std::string& more) {
    if (source.origin == Origin::user_spirv) return ProgramHandle();
    try {
      return compile(plain_source(source.name, source.text + more, source.flags + " -w"));
    } catch (const BuildError&) {
      return ProgramHandle();
    }
  };
  auto signatures = read_signatures(program.get(), device_, has_f64_, build_with);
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

ProgramHandle Compiler::load(const std::string& binary, const std::string& flags) const {
  const ScopedCLocale locale;
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.c_str());
  const std::size_t size = binary.size();
  cl_int status = CL_SUCCESS;
  ProgramHandle program(
      clCreateProgramWithBinary(context_, 1, &device_, &size, &bytes, nullptr, &status));
  if (status != CL_SUCCESS ||
      clBuildProgram(program.get(), 1, &device_, flags.c_str(), nullptr, nullptr) != CL_SUCCESS)
    return {};
  return program;
}

std::string Compiler::binary_of(const ProgramHandle& program) const {
  // An adopted context may have more devices than ours, and the queries answer for all of them.
  const auto count =
      query<cl_uint>(clGetProgramInfo, program.get(), cl_program_info{CL_PROGRAM_NUM_DEVICES});
  const auto fetch = [&]<class T>(cl_program_info name, std::vector<T>& values) {
    return clGetProgramInfo(program.get(), name, count * sizeof(T), values.data(), nullptr) ==
           CL_SUCCESS;
  };
  std::vector<cl_device_id> devices(count);
  std::vector<std::size_t> sizes(count);
  if (!fetch(CL_PROGRAM_DEVICES, devices) || !fetch(CL_PROGRAM_BINARY_SIZES, sizes)) return {};
  std::vector<std::string> binaries(count);
  std::vector<char*> targets(count);
  for (std::size_t at = 0; at < count; ++at) {
    binaries[at].resize(sizes[at]);
    targets[at] = binaries[at].data();
  }
  const auto ours = static_cast<std::size_t>(std::ranges::find(devices, device_) - devices.begin());
  return ours < count && fetch(CL_PROGRAM_BINARIES, targets) ? std::move(binaries[ours]) : "";
}

std::string Compiler::log_of(const ProgramHandle& program, const ProgramSource& source) const {
  return locate_errors(query<std::string>(clGetProgramBuildInfo, program.get(), device_,
                                          cl_program_build_info{CL_PROGRAM_BUILD_LOG}),
                       source.text);
}

}  // namespace gpucompute::detail
