#include "fft/native/convolution_step.hpp"

#include "codegen/formula.hpp"
#include "fft/native/fused_step.hpp"
#include "fft/native/pass_step.hpp"
#include "runtime/host_copy.hpp"
#include "runtime/plan_builder.hpp"

namespace gpucompute::detail::native {
namespace {

/// Drops the imaginary parts that no real signal's spectrum has, and weighs what is left of them.
Expr with_real_bins(const Expr& bins, std::int64_t length, double weight) {
  const Expr twice = 2 * arange(bins.shape()[1]).reshape({-1, 1});
  return where((twice == 0) | (twice == length), cast(weight * real(bins), bins.dtype()), bins);
}

/// kernels/fft/native/line.cl explains the method. The way back to a real signal takes twice the
/// real part of what half the spectrum gives.
class ConvolutionStep final : public NativeStep {
 public:
  ConvolutionStep(Stream& stream, const Step& step, const Machine& machine);
  void encode(Encoder& encoder, const Tensor& input, const Tensor& output, double factor) override {
    round_trip_->encode(encoder, job_for(input, output, factor));
  }

 private:
  FusedJob job_for(const Tensor& input, const Tensor& output, double factor) const;
  /// So that the known-answer check covers the formulas, and a failure leads to another engine.
  void compile_formulas(Device& device);
  std::string spectrum_of(Stream& stream, const Table& filter, const Machine& machine) const;
  FusedTable table(const cl::Buffer& memory, std::int64_t length) const {
    return {placeholder(contiguous_layout({length, 1}, complex_dtype())), memory};
  }
  Tensor lines_in(const Tensor& tensor, const Step::Lines& lines) const {
    return arrays_of(tensor, lines, 0, step_.outer)
        .reshape({step_.outer, lines.pitch, step_.inner})
        .slice(1, 0, lines.length);
  }

  Step padded_;
  std::shared_ptr<FusedStep> round_trip_;
  cl::Buffer chirp_, filter_;
};

ConvolutionStep::ConvolutionStep(Stream& stream, const Step& step, const Machine& machine)
    : NativeStep(step), padded_(padded_for_convolution(step, machine)) {
  auto& device = stream.device();
  const Fusion::End end{step.inner == 1 ? Fusion::Reach::along : Fusion::Reach::across, true};
  const Fusion fusion{.step = padded_, .turns = true, .input = end, .output = end};
  const auto layout = lay_out_fused_passes(fusion, machine);
  if (!layout) fail<Unsupported>("no work-group can convolve {} points", padded_.length);
  round_trip_ = make_fused_step(device, fusion, *layout, machine);
  info_.algorithm = FftAlgorithm::bluestein;
  info_.passes = round_trip_->info().passes;
  info_.table_bytes = round_trip_->table_bytes();
  compile_formulas(device);

  auto values = chirp(step.length);
  if (step.is_inverse) {
    for (auto& value : values) value = std::conj(value);
  }
  chirp_ = upload(device, bytes_of_table(values));
  const auto filter =
      chirp_filter(values, step.input().length, step.output().length, padded_.length);
  filter_ = upload(device, spectrum_of(stream, filter, machine));
}

std::string ConvolutionStep::spectrum_of(Stream& stream, const Table& filter,
                                         const Machine& machine) const {
  Step row = padded_;
  row.inner = 1;
  // Whatever length can be split for columns can be for a row.
  const auto transform = compile_passes(
      stream.device(), row, lay_out_passes(row, *split_length(row, machine), machine), machine);
  auto bytes = bytes_of_table(filter);
  const auto signal = stream.empty({row.length}, complex_dtype(), "fft");
  const auto spectrum = stream.empty({row.length}, complex_dtype(), "fft");
  copy_to_device(stream, signal, bytes.data());
  transform->encode(stream, signal, spectrum, 1);
  copy_to_host(stream, spectrum, bytes.data());
  return bytes;
}

void ConvolutionStep::compile_formulas(Device& device) {
  const auto end = [&](const Step::Lines& lines) {
    return placeholder(contiguous_layout({step_.elements(lines)}, lines.dtype));
  };
  const FusedJob job = job_for(end(step_.input()), end(step_.output()), 1);
  PlanBuilder unused(device);
  round_trip_->encode(unused, job);
  info_.code_digest = round_trip_->code_digest();
  for (const Expr& formula : {job.input, job.output.formula})
    info_.code_digest = digest(info_.code_digest + Formula(node_of(formula), formula.shape()).key);
}

FusedJob ConvolutionStep::job_for(const Tensor& input, const Tensor& output, double factor) const {
  const auto chirp = table(chirp_, step_.length), filter = table(filter_, padded_.length);
  const auto chirped = [&](const Expr& lines) {
    return lines * chirp.placeholder.slice(0, 0, lines.shape()[1]);
  };
  const auto carried = [&](std::int64_t length) {
    return placeholder(contiguous_layout({step_.outer, length, step_.inner}, complex_dtype()));
  };
  const Tensor spectrum = carried(padded_.length), convolved = carried(step_.output().length);
  Expr taken = lines_in(input, step_.input()), given = chirped(convolved);
  if (step_.kind == StepKind::r2c) given = with_real_bins(given, step_.length, 1);
  if (step_.kind == StepKind::c2r) {
    taken = with_real_bins(taken, step_.length, 0.5);
    given = real(given);
    factor *= 2;
  }
  return {.axis = 1,
          .input = chirped(taken),
          .turn = Sequel{spectrum, spectrum * filter.placeholder},
          .factor_back = total_factor(factor),
          .output = {convolved, given},
          .out = lines_in(output, step_.output()),
          .tables = {chirp, filter},
          .label = label_};
}

}  // namespace

std::shared_ptr<CompiledStep> compile_convolution(Stream& stream, const Step& step,
                                                  const Machine& machine) {
  return std::make_shared<ConvolutionStep>(stream, step, machine);
}

}  // namespace gpucompute::detail::native
