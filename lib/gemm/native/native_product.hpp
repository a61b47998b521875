// The host side of kernels/gemm/native.
#pragma once

#include "gemm/native/job.h"
#include "gemm/native/tiling.hpp"

namespace gpucompute::detail {

/// One program. It is right for any strides, and fastest for the order that it names.
struct NativeVariant {
  NativeVariant(const Product& product, const TileShape& shape, Arithmetic kind);

  ProgramSource source(const Device& device) const;
  std::string key() const;

  DType dtype;
  Arithmetic arithmetic;
  TileShape tile;
  bool a_runs_in_depth, b_runs_in_depth;
  StoredFormat a, b;
};

struct NativeKernels {
  std::shared_ptr<CompiledKernel> product, add_slices;
};

/// Whether a step along a row is the shorter one.
bool is_by_rows(const Tensor& matrices);

NativeJob native_job(const Product& product, const Tiling& tiling);

/// The same product, transposed if that puts the nearest results in a row.
Product with_results_by_rows(const Product& product);

/// Holds its scratch, so that running it cannot run out of memory.
class NativeProduct {
 public:
  NativeProduct(Stream& stream, Product product, const Tiling& tiling, NativeKernels kernels);

  /// The device skips it if `unless` is given, and the first i32 of its buffer is not 0.
  void run(const Tensor& unless = {}) const;

 private:
  Stream& stream_;
  Product product_;
  NativeKernels kernels_;
  std::int64_t group_size_;
  NativeJob job_;
  Tensor partial_;
};

}  // namespace gpucompute::detail
