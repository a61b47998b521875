#pragma once

#include "state.hpp"

namespace gpucompute::mpi::detail {

/// Makes some of this rank's rows, from `first` on, as (count, columns, depth).
using RowSource = std::function<Tensor(std::int64_t first, std::int64_t count)>;

/// Of an array (rows, columns, depth) that is split along its rows, returns this rank's slab of
/// (columns, rows, depth). Rows are made, packed and sent a chunk at a time, and the device works
/// on the next chunk while the host exchanges this one. The axis of length `depth` may have
/// length 1.
Tensor transpose(State& state, const Dims& shape, DType dtype, const RowSource& make_rows);

/// Adds the time until its end to a total.
class Stopwatch {
 public:
  explicit Stopwatch(double& total) : total_(total) { total_ -= MPI_Wtime(); }
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch() { total_ += MPI_Wtime(); }

 private:
  double& total_;
};

}  // namespace gpucompute::mpi::detail
