// The host side of kernels/gemm/native.
#pragma once

#include "gemm/native/job.h"
#include "gemm/native/tiling.hpp"

namespace gpucompute::detail {

/// One program. A CPU's takes operands in either order.
struct NativeVariant {
  struct Operand {
    StoredFormat format;
    bool runs_in_depth;
    bool is_dense;  // In that direction.
    bool operator==(const Operand&) const = default;
  };

  NativeVariant(const Product& product, const TileShape& shape, Arithmetic kind);

  ProgramSource source(const Device& device) const;
  std::string key() const;

  DType dtype;
  Arithmetic arithmetic;
  TileShape tile;
  Operand a, b;
};

struct NativeKernels {
  std::shared_ptr<CompiledKernel> product, add_slices;
};

/// `lines` has the shape (batch, lines, depth).
NativeFactor describe_lines(const Tensor& lines, std::int64_t tile_lines,
                            bool is_conjugated = false, ImaginaryParts imaginary = {});

NativeJob native_job(const Product& product, const Tiling& tiling);
inline std::int64_t tiles_in_slice(const NativeJob& job) { return job.batches * job.tiles; }

/// The same product, transposed if that puts the nearest results in a row.
Product with_results_by_rows(const Product& product);

/// Work-groups that each take tile after tile. Their kernel has one more parameter, for the
/// scratch.
struct ResidentGroups {
  Range range;
  Tensor scratch;
};

/// Holds its scratch, so that running it cannot run out of memory.
class NativeProduct {
 public:
  NativeProduct(Stream& stream, Product product, const Tiling& tiling, NativeKernels kernels);

  /// The device skips it if `unless` is given, and the first i32 of its buffer is not 0.
  void run(const Tensor& unless = {}) const;
  void run_on(const ResidentGroups& groups) const;

 private:
  /// All of RESULT_PARAMETERS.
  std::array<Binding, 6> result_bindings(const NativeJob& job, const Binding& partial,
                                         const Tensor& unless) const;
  void launch_tiles(const NativeJob& job, const Range& range, const Tensor& unless,
                    std::initializer_list<Binding> more = {}) const;
  void add_slices(const Tensor& unless) const;

  Stream& stream_;
  Product product_;
  NativeKernels kernels_;
  std::int64_t group_size_;
  NativeJob job_;
  Tensor partial_;
  std::complex<float> narrow_alpha_{product_.alpha}, narrow_beta_{product_.beta};
};

}  // namespace gpucompute::detail
