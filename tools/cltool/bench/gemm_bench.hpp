#pragma once

#include "bench/harness.hpp"
#include "cases/gemm_case.hpp"

namespace cltool {

Sweep gemm_sweep(Rig& rig, const std::vector<GemmCase>& cases, int repetitions);

/// Tab-separated: a header of sizes, then one line for each repetition's seconds.
std::string format_runtimes(const std::vector<Row>& rows);

/// cuBLAS on NVIDIA and OpenBLAS on a CPU. Null if there is none, and `row.note` then says why.
std::unique_ptr<GemmLibrary> gemm_peer(Row& row, Rig& rig, const GemmCase& of_case,
                                       const GemmOperands& operands);

}  // namespace cltool
