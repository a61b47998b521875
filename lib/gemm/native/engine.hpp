#pragma once

#include <variant>

#include "gemm/native/native_product.hpp"

namespace gpucompute::detail {

/// Our own kernels that read the operands where they lie. They take every dtype and all values.
class NativeGemmEngine : public GemmEngine {
 public:
  explicit NativeGemmEngine(Arithmetic arithmetic) : arithmetic_(arithmetic) {}

  GemmBackend backend() const override;
  void check_dtype(DType) const override {}
  bool reads_narrow_operands() const override { return true; }
  std::optional<Microseconds> estimate(const Device& device,
                                       const ProductSize& size) const override;
  void multiply(Stream& stream, const Product& product) override { prepare(stream, product).run(); }

  /// Throws as `multiply` does.
  NativeProduct prepare(Stream& stream, const Product& product);

 private:
  /// The kernels, or why they cannot be used.
  using Checked = std::variant<NativeKernels, std::string>;

  std::optional<Tiling> tiling_of(const Device& device, const ProductSize& size) const;

  Arithmetic arithmetic_;
  /// Choosing takes longer than a launch.
  mutable LruCache<std::shared_ptr<const std::optional<Tiling>>> tilings_{256};
  LruCache<std::shared_ptr<const Checked>> checked_{256};
};

}  // namespace gpucompute::detail
