#pragma once

#include <clocale>

#include "opencl/driver.hpp"
#include "program/signature.hpp"
#include "program/source.hpp"

namespace gpucompute::detail {

/// The driver's calls that make programs. Knows no cache.
class Compiler {
 public:
  Compiler(cl::Context context, cl::Device device, bool has_f64, const Capabilities& capabilities)
      : context_(std::move(context)),
        device_(std::move(device)),
        has_f64_(has_f64),
        needs_a_parameter_to_record_(capabilities.needs_a_parameter_to_record) {}

  /// Throws BuildError.
  cl::Program compile(const ProgramSource& source) const;
  ProgramMetadata read_metadata(const cl::Program& program, const ProgramSource& source) const;
  /// Nothing if the driver refuses the binary. It needs the flags that it was built with, because
  /// some act when a kernel runs or when the driver finishes the compile.
  std::optional<cl::Program> load(const std::string& binary, const std::string& flags) const;
  /// Empty if the driver will not give one.
  std::string binary_of(const cl::Program& program) const;

  const cl::Context& context() const { return context_; }
  const cl::Device& device() const { return device_; }

 private:
  cl::Program unbuilt(const ProgramSource& source) const;
  cl::Program compile_with(const ProgramSource& source, std::string_view more_flags) const;
  std::string log_of(const cl::Program& program, const ProgramSource& source) const;

  cl::Context context_;
  cl::Device device_;
  bool has_f64_;
  bool needs_a_parameter_to_record_;
};

/// Numbers print and parse the C way on this thread while one of these lives.
class ScopedCLocale {
 public:
  ScopedCLocale();
  ScopedCLocale(const ScopedCLocale&) = delete;
  ScopedCLocale& operator=(const ScopedCLocale&) = delete;
  ~ScopedCLocale();

 private:
  locale_t previous_;
};

}  // namespace gpucompute::detail
