// Transforms and reductions over the ranks of an MPI communicator. Link gpucompute::mpi.
//
// Every function here is collective. One that fails on any rank throws on all of them.
#pragma once

#include <mpi.h>

#include <gpucompute/gpucompute.hpp>

namespace gpucompute::mpi {
namespace detail {
struct State;
}

/// A rank's rows of an axis, as fftw_mpi_local_size gives them. The last ranks may have none.
struct Slab {
  std::int64_t start, count;
};

struct FftOptions {
  DesignatedOnly _ = {};
  Norm norm = Norm::backward;
  /// The spectrum has its first two axes swapped, and is split along the new first one. This saves
  /// an exchange, as FFTW_MPI_TRANSPOSED_OUT and _IN do.
  bool transposed = false;
};

/// Host seconds spent in each part of the transforms so far. Waiting for the device counts towards
/// the part that it is working on.
struct Timings {
  double transform, pack, exchange;
};

/// A Context and a Queue on each rank. The ranks of a node spread over the matching devices, and
/// each program is compiled by one rank only. Destroy it on all ranks before MPI_Finalize.
class GPUCOMPUTE_API Communicator {
 public:
  explicit Communicator(MPI_Comm communicator, const ContextOptions& options = {});
  Communicator(Communicator&& other) noexcept;
  ~Communicator();

  const Context& context() const;
  Queue& queue();
  int rank() const;
  int size() const;
  /// This rank's part of an axis. Not collective.
  Slab slab(std::int64_t length) const;

  // `shape` is that of the whole array in real space, with 2 or 3 axes. `local` is this rank's slab
  // of the input, and the result is its slab of the output.
  Tensor fftn(const Tensor& local, const Dims& shape, const FftOptions& options = {});
  Tensor ifftn(const Tensor& local, const Dims& shape, const FftOptions& options = {});
  Tensor rfftn(const Tensor& local, const Dims& shape, const FftOptions& options = {});
  Tensor irfftn(const Tensor& local, const Dims& shape, const FftOptions& options = {});

  // Over an array split along its first axis. If that axis is reduced, every rank gets the same
  // whole result; otherwise each gets its slab. Positions count in the whole array.
  Tensor sum(const Expr& local, const ReduceOptions& options = {});
  Tensor mean(const Expr& local, const ReduceOptions& options = {});
  Tensor min(const Expr& local, const ReduceOptions& options = {});
  Tensor max(const Expr& local, const ReduceOptions& options = {});
  Tensor argmin(const Expr& local, const ReduceOptions& options = {});
  Tensor argmax(const Expr& local, const ReduceOptions& options = {});

  Timings timings() const;

 private:
  std::unique_ptr<detail::State> state_;
};

}  // namespace gpucompute::mpi
