#include "fft/native/native_step.hpp"

#include "core/text.hpp"

namespace gpucompute::detail::native {

PassArguments LoadedPass::arguments_for(const Tensor& from, const Tensor& to) const {
  const auto offset_in_parts = [](const Tensor& tensor) {
    if (!tensor) return 0L;
    return is_complex(tensor.dtype()) ? 2 * tensor.offset() : tensor.offset();
  };
  auto placed = arguments;
  placed.input.offset = offset_in_parts(from);
  placed.output.offset = offset_in_parts(to);
  return placed;
}

StepResources::StepResources(const Step& step)
    : step_(step),
      label_(to_string(step)),
      info_{.backend = FftBackend::native, .traits = {.takes_factor = true}} {}

std::int64_t StepResources::arrays_at_once(const Device& device, std::int64_t values_per_array,
                                           std::int64_t arrays) const {
  // Enough that the extra launches cost next to nothing.
  const auto preferred_bytes = std::max<std::uint64_t>(256 << 20, device.info().memory_bytes / 128);
  const auto bytes = values_per_array * item_bytes(complex_dtype());
  check_buffer_size(device.info(), step_, bytes);
  const auto most =
      static_cast<std::int64_t>(std::min(preferred_bytes, device.info().max_allocation_bytes / 2));
  return divide_up(arrays, divide_up(arrays, std::max(most / bytes, 1L)));
}

Tensor StepResources::arrays_of(const Tensor& tensor, const Step::Lines& lines, std::int64_t first,
                                std::int64_t count) const {
  auto layout = contiguous_layout({count * lines.pitch * step_.inner}, lines.dtype);
  layout.offset = tensor.offset() + first * lines.pitch * step_.inner;
  return with_layout(tensor, layout);
}

std::shared_ptr<CompiledProgram> StepResources::build(Device& device, const ProgramSource& source) {
  info_.code_digest = digest(info_.code_digest + key_of(source.manifest).hex);
  return device.programs().get(source);
}

LoadedPass StepResources::load(Device& device, const Pass& pass, const Machine& machine) {
  const auto tables = make_tables(pass, machine);
  const auto& [outer, middle, lanes] = pass.counts;
  const PassArguments arguments{.counts = {outer, middle, lanes},
                                .bundle = pass.bundle,
                                .input = pass.input.placement,
                                .output = pass.output.placement,
                                .groups_of_lanes = 0,
                                .lines = {0, pass.lines()},
                                .goes_backward = 0,
                                .prefetch = {},
                                .tables = tables.starts,
                                .fine_bits = tables.fine_bits,
                                .folded_length = step_.length,
                                .edge_lane = pass.edge_lane,
                                .sign = pass.is_on_way_back ? -sign() : sign()};
  if (pass.line.uses_bluestein()) info_.algorithm = FftAlgorithm::bluestein;
  return {pass, arguments, upload(device, bytes_of_table(tables.values))};
}

cl::Buffer StepResources::upload(Device& device, std::string_view bytes) {
  if (bytes.empty()) return {};
  info_.table_bytes += bytes.size();
  return create<cl::Buffer>(
      fmt::format("fft: allocating {} for {}", format_bytes(bytes.size()), label_),
      device.context(), cl_mem_flags{CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR}, bytes.size(),
      static_cast<void*>(const_cast<char*>(bytes.data())));
}

std::string StepResources::bytes_of_table(const Table& table) const {
  const auto bytes_of_all = [](const auto& values) {
    return std::string(reinterpret_cast<const char*>(values.data()),
                       std::span(values).size_bytes());
  };
  return step_.is_double
             ? bytes_of_all(table)
             : bytes_of_all(std::vector<std::complex<float>>(table.begin(), table.end()));
}

std::string StepResources::scale_argument(double factor) const {
  return bytes_of_table({{factor, step_.is_inverse ? -factor : factor}});
}

double StepResources::total_factor(double factor) const {
  return step_.normalizes ? factor / static_cast<double>(step_.length) : factor;
}

}  // namespace gpucompute::detail::native
