#pragma once

#include "fft/engine.hpp"
#include "fft/native/tables.hpp"

namespace gpucompute::detail::native {

/// A pass with its tables on the device.
struct LoadedPass {
  Pass pass;
  PassArguments arguments;  // For the whole batch, at no offset.
  cl::Buffer tables;

  PassArguments arguments_for(const Tensor& from, const Tensor& to) const;
};

inline Binding as_value(const std::string& bytes) {
  return {Binding::Role::value, nullptr, {bytes.data(), bytes.size()}};
}

/// What all kinds of native step need: programs, tables and the scale, in the step's precision.
class StepResources {
 protected:
  explicit StepResources(const Step& step);

  std::shared_ptr<CompiledProgram> build(Device& device, const ProgramSource& source);
  LoadedPass load(Device& device, const Pass& pass, const Machine& machine);
  cl::Buffer upload(Device& device, std::string_view bytes);
  /// Rounded to the step's precision.
  std::string bytes_of_table(const Table& table) const;
  /// The last argument of a kernel that writes results: a factor for each part.
  std::string scale_argument(double factor) const;
  /// With the step's own normalisation.
  double total_factor(double factor) const;

  /// How many of `arrays` to take at a time, if each needs this many complex values in a scratch
  /// buffer. Throws BufferTooLarge.
  std::int64_t arrays_at_once(const Device& device, std::int64_t values_per_array,
                              std::int64_t arrays) const;
  /// Some of the arrays that start at the tensor's first element.
  Tensor arrays_of(const Tensor& tensor, const Step::Lines& lines, std::int64_t first,
                   std::int64_t count) const;

  DType complex_dtype() const { return step_.is_double ? DType::c128 : DType::c64; }
  long sign() const { return step_.is_inverse ? -1 : 1; }

  Step step_;
  std::string label_;
  StepInfo info_;
};

class NativeStep : public CompiledStep, protected StepResources {
 public:
  const StepInfo& info() const final { return info_; }

 protected:
  explicit NativeStep(const Step& step) : StepResources(step) {}
};

}  // namespace gpucompute::detail::native
