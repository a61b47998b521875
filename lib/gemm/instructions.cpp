#include "gemm/instructions.hpp"

namespace gpucompute::detail {

MatrixInstructions TrustedInstructions::find(const Device& device, DType dtype,
                                             const Check& are_right, int kind) {
  const std::array key{static_cast<int>(dtype), kind};
  auto found = found_.find(bytes_of(key));
  if (!found) {
    found = std::make_shared<Found>(search(device, dtype, are_right));
    found_.insert(bytes_of(key), found);
  }
  if (const auto* why_none = std::get_if<std::string>(found.get()))
    throw Declined(Declined::Cause::driver, *why_none);
  return std::get<MatrixInstructions>(*found);
}

TrustedInstructions::Found TrustedInstructions::search(const Device& device, DType dtype,
                                                       const Check& are_right) {
  std::vector candidates{device.capabilities().matrix_instructions};
  if (candidates[0] == MatrixInstructions::wgmma)
    candidates.push_back(MatrixInstructions::mma_sync);
  std::string why_none;
  std::exception_ptr miss;  // What was never built may be what this driver refuses.
  for (const auto instructions : candidates) {
    try {
      if (are_right(instructions)) return instructions;
      why_none = fmt::format(
          "gemm: the tensor-core kernels give a wrong answer in {} on this driver", dtype);
    } catch (const BuildError& error) {
      if (!is_fault_of_the_kernel(error)) miss = std::current_exception();
      why_none = error.what();
    } catch (const Unsupported& error) {
      why_none = error.what();
    }
  }
  if (miss) std::rethrow_exception(miss);
  return why_none;
}

ProgramSource pipelined_source(const std::string& file, BuildOptions options,
                               MatrixInstructions instructions) {
  options.constants.emplace("GENERATION", static_cast<int>(instructions));
  auto source = library_source(file, options);
  if (instructions == MatrixInstructions::wgmma) source.origin = Origin::library_rewritten;
  return source;
}

}  // namespace gpucompute::detail
