/// @file
/// Transforms and reductions over the ranks of an MPI communicator. Link `gpucompute::mpi`.
///
/// Making and destroying a Communicator, its transforms and its reductions are collective. One that
/// fails on any rank throws on all of them. A failure of MPI itself aborts the job.
#pragma once

#include <mpi.h>

#include <gpucompute/gpucompute.hpp>

/// Arrays that are split over MPI ranks along their first axis.
namespace gpucompute::mpi {
namespace detail {
struct State;
}

/// A rank's rows of an axis, as fftw_mpi_local_size gives them. The last ranks may have none.
struct Slab {
  std::int64_t start,  ///< The first row.
      count;           ///< The number of rows.
};

/// Options of the Communicator's transforms.
struct FftOptions {
  DesignatedOnly _ = {};  ///< Leave it out, and name the other fields.
  /// The scaling.
  Norm norm = Norm::backward;
  /// The spectrum has its first two axes swapped, and is split along the new first one. This saves
  /// an exchange, as FFTW_MPI_TRANSPOSED_OUT and _IN do.
  bool transposed = false;
};

/// Host seconds spent in each part of the transforms so far. Waiting for the device counts towards
/// the part that it is working on.
struct Timings {
  double transform,  ///< In the local FFTs.
      pack,          ///< In reordering rows, and copying them to and from the device.
      exchange;      ///< In MPI.
};

/// A Context and a Queue on each rank. The ranks of a node spread over the matching devices, and
/// each program is compiled by one rank only. Destroy it on all ranks before MPI_Finalize.
class GPUCOMPUTE_API Communicator {
 public:
  /// Duplicates the communicator and opens a device. `options.index` is added to the rank's number
  /// on its node, and the cache's `exchange` is replaced. Throws as Context's constructor does, and
  /// InvalidArgument before MPI_Init, or for a null communicator or a negative index.
  explicit Communicator(MPI_Comm communicator, const ContextOptions& options = {});
  /// Takes over from `other`, which may then only be destroyed.
  Communicator(Communicator&& other) noexcept;
  /// Waits for the queue's work, and frees the duplicate.
  ~Communicator();

  /// This rank's Context.
  const Context& context() const;
  /// The Queue on which this rank's transforms and reductions run.
  Queue& queue();
  /// This process's number, from 0.
  int rank() const;
  /// The number of ranks.
  int size() const;
  /// This rank's part of an axis. Not collective.
  Slab slab(std::int64_t length) const;

  /// The complex transform over all axes. `shape` is that of the whole array in real space, with 2
  /// or 3 axes. `local` is this rank's slab of the input, and the result is its slab of the output.
  /// Throws as Queue::fftn does, and InvalidArgument for another number of axes, a length below 1,
  /// a tensor that is not this rank's slab, or ranks whose calls differ.
  Tensor fftn(const Tensor& local, const Dims& shape, const FftOptions& options = {});
  /// The inverse of fftn(), which takes and throws the same.
  Tensor ifftn(const Tensor& local, const Dims& shape, const FftOptions& options = {});
  /// As fftn() for real input: a last axis of n values gives n / 2 + 1. Also throws InvalidArgument
  /// for complex input.
  Tensor rfftn(const Tensor& local, const Dims& shape, const FftOptions& options = {});
  /// The inverse of rfftn(), with the same `shape` and options. Throws as fftn() does.
  Tensor irfftn(const Tensor& local, const Dims& shape, const FftOptions& options = {});

  /// The sum over an array split along its first axis. If that axis is reduced, every rank gets the
  /// same whole result; otherwise each gets its slab. Throws as Queue::sum does, InvalidArgument if
  /// `local` has no axes or the ranks' calls differ, and Unsupported for a result across ranks of
  /// over 2 GiB.
  Tensor sum(const Expr& local, const ReduceOptions& options = {});
  /// Queue::mean across ranks, in the way of sum().
  Tensor mean(const Expr& local, const ReduceOptions& options = {});
  /// Queue::min across ranks, in the way of sum().
  Tensor min(const Expr& local, const ReduceOptions& options = {});
  /// Queue::max across ranks, in the way of sum().
  Tensor max(const Expr& local, const ReduceOptions& options = {});
  /// Queue::argmin across ranks, in the way of sum(). Positions count in the whole array.
  Tensor argmin(const Expr& local, const ReduceOptions& options = {});
  /// Queue::argmax across ranks, in the way of sum(). Positions count in the whole array.
  Tensor argmax(const Expr& local, const ReduceOptions& options = {});

  /// Where this rank's time has gone. Not collective.
  Timings timings() const;

 private:
  std::unique_ptr<detail::State> state_;
};

}  // namespace gpucompute::mpi
