#include "fft/native/pass_step.hpp"

#include "fft/native/source.hpp"

namespace gpucompute::detail::native {
namespace {

class PassStep final : public NativeStep {
 public:
  PassStep(Device& device, const Step& step, const Split& split, const Machine& machine);
  void encode_arrays(Encoder& encoder, const Tensor& input, const Tensor& output, double factor,
                     std::int64_t arrays) const override;

 private:
  struct CompiledPass {
    Pass pass;
    PassArguments arguments;
    std::shared_ptr<CompiledKernel> kernel;
    cl::Buffer tables, bin_places;
  };

  CompiledPass compile(Device& device, const Pass& pass);
  void launch(Encoder& encoder, const CompiledPass& compiled, const Tensor& from, const Tensor& to,
              double factor, std::int64_t arrays) const;

  Machine machine_;
  std::vector<CompiledPass> passes_;
  std::int64_t scratch_values_;
};

PassStep::PassStep(Device& device, const Step& step, const Split& split, const Machine& machine)
    : NativeStep(step), machine_(machine) {
  const auto layout = lay_out_passes(step, split, machine);
  scratch_values_ = layout.scratch_values;
  if (scratch_values_ != 0) bound_scratch(device, scratch_values_);
  for (const auto& pass : layout.passes) {
    passes_.push_back(compile(device, pass));
    ++info_.passes;
    if (pass.line.uses_bluestein()) info_.algorithm = FftAlgorithm::bluestein;
  }
}

PassStep::CompiledPass PassStep::compile(Device& device, const Pass& pass) {
  const auto tables = make_tables(pass, machine_);
  const auto& [outer, middle, lanes] = pass.counts;
  const PassArguments arguments{.counts = {outer, middle, lanes},
                                .bundle = pass.bundle,
                                .input = pass.input.placement,
                                .output = pass.output.placement,
                                .groups_of_lanes = 0,
                                .first_group = 0,
                                .tables = tables.starts,
                                .fine_bits = tables.fine_bits,
                                .folded_length = step_.length,
                                .edge_lane = pass.edge_lane,
                                .sign = sign()};
  return {pass, arguments,
          build(device, pass_source(pass, machine_, step_.is_double))->kernel("transform"),
          upload(device, bytes_of_table(tables.values)),
          upload(device, {reinterpret_cast<const char*>(tables.bin_places.data()),
                          std::span(tables.bin_places).size_bytes()})};
}

void PassStep::encode_arrays(Encoder& encoder, const Tensor& input, const Tensor& output,
                             double factor, std::int64_t arrays) const {
  std::array<Tensor, 4> buffers{input, output};
  for (const auto& compiled : passes_) {
    const Pass& pass = compiled.pass;
    Tensor& to = buffers.at(static_cast<std::size_t>(pass.output.buffer));
    if (!to) to = encoder.empty({arrays * scratch_values_}, complex_dtype(), "fft");
    launch(encoder, compiled, buffers.at(static_cast<std::size_t>(pass.input.buffer)), to,
           &compiled == &passes_.back() ? total_factor(factor) : 1, arrays);
  }
}

void PassStep::launch(Encoder& encoder, const CompiledPass& compiled, const Tensor& from,
                      const Tensor& to, double factor, std::int64_t arrays) const {
  auto arguments = compiled.arguments;
  arguments.counts[compiled.pass.array_axis] = arrays;
  const auto [outer, middle, lanes] = arguments.counts;
  const auto groups = arguments.groups_of_lanes =
      outer * middle * divide_up(lanes * arguments.bundle, compiled.pass.lanes);
  const auto part_bytes = size_of(real_of(complex_dtype()));
  arguments.input.offset = static_cast<long>(byte_offset(from) / part_bytes);
  arguments.output.offset = static_cast<long>(byte_offset(to) / part_bytes);
  const auto scale = scale_argument(factor);
  const std::array bindings{as_input(from),
                            as_output(to),
                            by_value(compiled.tables()),
                            by_value(compiled.bin_places()),
                            by_value(arguments),
                            as_value(scale)};
  if (machine_.has_vectors()) {
    // A work-item takes a stretch of them. Several for each core keep the cores evenly busy.
    const std::int64_t items = 32L * encoder.device().info().compute_units;
    return encoder.launch(compiled.kernel, linear_range(std::min(groups, items), 1), bindings,
                          label_);
  }
  const auto group_size = compiled.pass.lanes * compiled.pass.workers;
  const auto most = (encoder.device().limits().launch_size - 1) / group_size;
  for (; arguments.first_group < groups; arguments.first_group += most) {
    encoder.launch(compiled.kernel,
                   linear_range(std::min(groups - arguments.first_group, most), group_size),
                   bindings, label_);
  }
}

}  // namespace

std::shared_ptr<NativeStep> compile_passes(Device& device, const Step& step, const Split& split,
                                           const Machine& machine) {
  return std::make_shared<PassStep>(device, step, split, machine);
}

}  // namespace gpucompute::detail::native
