#pragma once

#include <clocale>

#include "program/signature.hpp"
#include "program/source.hpp"

namespace gpucompute::detail {

/// The driver's calls that make programs. Knows no cache.
class Compiler {
 public:
  Compiler(cl_context context, cl_device_id device, bool has_f64)
      : context_(context), device_(device), has_f64_(has_f64) {}

  /// Throws BuildError.
  ProgramHandle compile(const ProgramSource& source) const;
  ProgramNotes take_notes(const ProgramHandle& program, const ProgramSource& source) const;
  /// Empty if the driver refuses the binary. It needs the flags that it was built with, because
  /// some act when a kernel runs or when the driver finishes the compile.
  ProgramHandle load(const std::string& binary, const std::string& flags) const;
  /// Empty if the driver will not give one.
  std::string binary_of(const ProgramHandle& program) const;

  cl_context context() const { return context_; }
  cl_device_id device() const { return device_; }

 private:
  ProgramHandle create(const ProgramSource& source) const;
  std::string log_of(const ProgramHandle& program, const ProgramSource& source) const;

  cl_context context_;
  cl_device_id device_;
  bool has_f64_;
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
