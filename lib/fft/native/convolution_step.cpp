#include "fft/native/convolution_step.hpp"

#include "fft/native/convolution.h"
#include "fft/native/pass_step.hpp"
#include "runtime/host_copy.hpp"

namespace gpucompute::detail::native {
namespace {

class ConvolutionStep final : public DivisibleStep {
 public:
  ConvolutionStep(Stream& stream, const Step& step, const Machine& machine);
  void encode_arrays(Encoder& encoder, const Tensor& input, const Tensor& output, double factor,
                     std::int64_t arrays) const override;

 private:
  /// From one padded array to another.
  std::shared_ptr<DivisibleStep> compile_transform(Device& device, std::int64_t inner) const;
  std::string transform_filter(Stream& stream, const Table& chirp_values) const;

  Machine machine_;
  std::int64_t padded_length_;
  std::int64_t run_;  // Neighbours that a work-item takes.
  std::shared_ptr<DivisibleStep> transform_;
  std::shared_ptr<CompiledProgram> program_;
  cl::Buffer chirp_, filter_;
};

ConvolutionStep::ConvolutionStep(Stream& stream, const Step& step, const Machine& machine)
    : DivisibleStep(step),
      machine_(machine),
      padded_length_(convolution_length(step, machine)),
      run_(machine.has_vectors() ? 512 : 1) {
  auto& device = stream.device();
  bound_scratch(device, padded_length_ * step.inner);
  transform_ = compile_transform(device, step.inner);
  info_.algorithm = FftAlgorithm::bluestein;
  info_.passes = 2 * transform_->info().passes + 3;
  info_.table_bytes = transform_->info().table_bytes;
  info_.code_digest = transform_->info().code_digest;
  program_ = build(device, library_source("fft/native/convolution.cl",
                                          {.constants = {{"T", real_of(complex_dtype())},
                                                         {"T2", complex_dtype()},
                                                         {"RUN", run_}}}));
  const auto chirp_values = chirp(step.length);
  chirp_ = upload(device, bytes_of_table(chirp_values));
  filter_ = upload(device, transform_filter(stream, chirp_values));
}

std::shared_ptr<DivisibleStep> ConvolutionStep::compile_transform(Device& device,
                                                                  std::int64_t inner) const {
  const Step padded{.outer = 1,
                    .length = padded_length_,
                    .inner = inner,
                    .kind = StepKind::c2c,
                    .is_double = step_.is_double,
                    .is_in_place = false};
  // The length was chosen for its split.
  return compile_passes(
      device, padded, lay_out_passes(padded, *split_length(padded, machine_), machine_), machine_);
}

std::string ConvolutionStep::transform_filter(Stream& stream, const Table& chirp_values) const {
  auto bytes = bytes_of_table(chirp_filter(chirp_values, padded_length_));
  const auto filter = stream.empty({padded_length_}, complex_dtype(), "fft");
  const auto spectrum = stream.empty({padded_length_}, complex_dtype(), "fft");
  const auto transform = step_.inner == 1 ? transform_ : compile_transform(stream.device(), 1);
  copy_to_device(stream, filter, bytes.data());
  transform->encode(stream, filter, spectrum, 1);
  copy_to_host(stream, spectrum, bytes.data());
  return bytes;
}

void ConvolutionStep::encode_arrays(Encoder& encoder, const Tensor& input, const Tensor& output,
                                    double factor, std::int64_t arrays) const {
  const auto lines_in = [](const Step::Lines& lines, const Tensor& tensor) {
    return DenseLines{tensor.offset(), lines.length, lines.pitch, is_complex(lines.dtype) ? 1 : 0};
  };
  const Convolution job{.input = lines_in(step_.input(), input),
                        .output = lines_in(step_.output(), output),
                        .outer_count = arrays,
                        .inner_count = step_.inner,
                        .length = step_.length,
                        .padded_length = padded_length_,
                        .sign = sign()};
  const auto values = arrays * padded_length_ * step_.inner;
  const auto launch = [&](std::string_view kernel, std::initializer_list<Binding> bindings) {
    encoder.launch(
        program_->kernel(kernel),
        encoder.device().striding_range(divide_up(values, run_), machine_.has_vectors() ? 1 : 256),
        bindings, label_);
  };
  const auto signal = encoder.empty({values}, complex_dtype(), "fft");
  const auto spectrum = encoder.empty({values}, complex_dtype(), "fft");
  const auto scale = scale_argument(total_factor(factor));
  launch("pad_with_chirp", {as_input(input), as_output(signal), by_value(chirp_()), by_value(job)});
  transform_->encode_arrays(encoder, signal, spectrum, 1, arrays);
  launch("apply_filter", {as_output(spectrum), by_value(filter_()), by_value(job)});
  transform_->encode_arrays(encoder, spectrum, signal, 1, arrays);
  launch("crop_with_chirp",
         {as_input(signal), as_output(output), by_value(chirp_()), by_value(job), as_value(scale)});
}

}  // namespace

std::shared_ptr<CompiledStep> compile_convolution(Stream& stream, const Step& step,
                                                  const Machine& machine) {
  return std::make_shared<ConvolutionStep>(stream, step, machine);
}

}  // namespace gpucompute::detail::native
