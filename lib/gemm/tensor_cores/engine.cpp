#include "gemm/tensor_cores/engine.hpp"

#include "gemm/check.hpp"
#include "gemm/instructions.hpp"
#include "gemm/tensor_cores/split_product.hpp"

namespace gpucompute::detail {
namespace {

void multiply_with(MatrixInstructions instructions, Stream& stream, const Product& product) {
  if (multiply_on_tensor_cores(stream, product, instructions)) return;
  throw Declined(
      Declined::Cause::values,
      "gemm: the operands hold infinities or NaN, or span too wide a range for tensor cores to "
      "keep the accuracy of f32; GemmBackend::automatic takes them");
}

bool are_right(MatrixInstructions instructions, Stream& stream, DType dtype) {
  const auto parts = parts_of(dtype);
  // A whole tile that goes once round all the stages, more tiles than work-groups, and a depth that
  // work-groups share.
  const std::array<SampleProduct, 3> samples{
      {{1, 128 / parts, 128, 224 / parts},
       {stream.device().info().compute_units + 2, 3, 5, 130 / parts},
       {1, 5, 7, 300 / parts}}};
  return gives_known_answer(stream.device(), dtype, samples,
                            key_of(split_product_source(stream, dtype, instructions).manifest).hex,
                            std::bind_front(multiply_with, instructions));
}

class TensorCoreEngine : public GemmEngine {
 public:
  explicit TensorCoreEngine(std::shared_ptr<NativeGemmEngine> plain) : plain_(std::move(plain)) {}

  GemmBackend backend() const override { return GemmBackend::tensor_cores; }

  void check_dtype(DType dtype) const override {
    if (!suits_tensor_cores(dtype))
      fail<Unsupported>("gemm: the tensor-core back end takes f16, f32 and c64, not {}", dtype);
  }

  std::optional<Microseconds> estimate(const Device& device,
                                       const ProductSize& size) const override {
    if (device.capabilities().matrix_instructions == MatrixInstructions::emulated ||
        !suits_tensor_cores(size.dtype))
      return std::nullopt;
    return estimate_split_product(device, size);
  }

  void multiply(Stream& stream, const Product& product) override {
    multiply_with(trusted_instructions(stream, product.c.dtype()), stream, product);
  }

  void multiply_any_values(Stream& stream, const Product& product) override {
    const auto otherwise = prepare_plain(stream, product);
    if (!otherwise) return multiply(stream, product);
    otherwise->run(
        try_on_tensor_cores(stream, product, trusted_instructions(stream, product.c.dtype())));
  }

 private:
  MatrixInstructions trusted_instructions(Stream& stream, DType dtype) {
    return trusted_.find(stream.device(), dtype, [&](MatrixInstructions instructions) {
      return are_right(instructions, stream, dtype);
    });
  }

  /// Nothing for f16, which is never out of range, or if the host must decide after all.
  std::optional<NativeProduct> prepare_plain(Stream& stream, const Product& product) {
    if (product.c.dtype() == DType::f16) return std::nullopt;
    try {
      return plain_->prepare(stream, product);
    } catch (const Error& error) {
      const bool is_declined = dynamic_cast<const Declined*>(&error) != nullptr;
      if (!is_declined && is_fault_of_the_kernel(error)) throw;
      return std::nullopt;  // A cache that forbids compiling may lack the kernel for this tile.
    }
  }

  std::shared_ptr<NativeGemmEngine> plain_;
  TrustedInstructions trusted_;
};

}  // namespace

bool suits_tensor_cores(DType dtype) {
  return dtype == DType::c64 || dtype == DType::f32 || dtype == DType::f16;
}

std::shared_ptr<GemmEngine> make_tensor_core_engine(std::shared_ptr<NativeGemmEngine> plain) {
  return std::make_shared<TensorCoreEngine>(std::move(plain));
}

}  // namespace gpucompute::detail
