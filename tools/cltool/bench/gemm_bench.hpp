#pragma once

#include "bench/harness.hpp"
#include "peers/blas.hpp"

namespace cltool {

Sweep gemm_sweep(Rig& rig, const std::vector<GemmCase>& cases, int repetitions);

/// In turn: a batch of small matrices; a tall, a flat and a deep product; a matrix times a vector;
/// and Gram matrices. Each round takes the next of the `dtypes`.
std::vector<GemmCase> sampled_gemm_cases(const std::vector<DType>& dtypes, GemmBackend backend,
                                         bool is_cpu, int count, std::uint64_t seed);

/// Tab-separated: a header of sizes, then one line for each repetition's seconds.
std::string format_runtimes(const std::vector<Row>& rows);

/// cuBLAS on NVIDIA and OpenBLAS on a CPU. Null if there is none, and `row.note` then says why.
std::unique_ptr<GemmLibrary> gemm_peer(Row& row, Rig& rig, const GemmCase& of_case,
                                       const GemmOperands& operands, BlasRoutine routine);

}  // namespace cltool
