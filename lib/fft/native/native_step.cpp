#include "fft/native/native_step.hpp"

#include "core/text.hpp"

namespace gpucompute::detail::native {

NativeStep::NativeStep(const Step& step)
    : step_(step),
      label_(to_string(step)),
      info_{.backend = FftBackend::native, .traits = {.takes_factor = true}} {}

void NativeStep::bound_scratch(const Device& device, std::int64_t values_per_array) {
  // Enough that the extra launches cost next to nothing.
  constexpr std::uint64_t preferred_bytes = 128 << 20;
  const auto bytes = values_per_array * item_bytes(complex_dtype());
  check_buffer_size(device.info(), step_, bytes);
  const auto most =
      static_cast<std::int64_t>(std::min(preferred_bytes, device.info().max_allocation_bytes / 2));
  arrays_at_once_ = divide_up(step_.outer, divide_up(step_.outer, std::max(most / bytes, 1L)));
}

void NativeStep::encode(Encoder& encoder, const Tensor& input, const Tensor& output,
                        double factor) {
  for (std::int64_t first = 0; first < step_.outer; first += arrays_at_once_) {
    const auto start_in = [&](const Tensor& tensor, const Step::Lines& lines) {
      auto layout = contiguous_layout({}, lines.dtype);
      layout.offset = tensor.offset() + first * lines.pitch * step_.inner;
      return with_layout(tensor, layout);
    };
    encode_arrays(encoder, start_in(input, step_.input()), start_in(output, step_.output()), factor,
                  std::min(arrays_at_once_, step_.outer - first));
  }
}

std::shared_ptr<CompiledProgram> NativeStep::build(Device& device, const ProgramSource& source) {
  info_.code_digest = digest(info_.code_digest + key_of(source.manifest).hex);
  return device.programs().get(source);
}

cl::Buffer NativeStep::upload(Device& device, std::string_view bytes) {
  if (bytes.empty()) return {};
  info_.table_bytes += bytes.size();
  return create<cl::Buffer>(
      fmt::format("fft: allocating {} for {}", format_bytes(bytes.size()), label_),
      device.context(), cl_mem_flags{CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR}, bytes.size(),
      static_cast<void*>(const_cast<char*>(bytes.data())));
}

std::string NativeStep::bytes_of_table(const Table& table) const {
  const auto bytes_of_all = [](const auto& values) {
    return std::string(reinterpret_cast<const char*>(values.data()),
                       std::span(values).size_bytes());
  };
  return step_.is_double
             ? bytes_of_all(table)
             : bytes_of_all(std::vector<std::complex<float>>(table.begin(), table.end()));
}

std::string NativeStep::scale_argument(double factor) const {
  return bytes_of_table({{factor, step_.is_inverse ? -factor : factor}});
}

double NativeStep::total_factor(double factor) const {
  return step_.normalizes ? factor / static_cast<double>(step_.length) : factor;
}

}  // namespace gpucompute::detail::native
