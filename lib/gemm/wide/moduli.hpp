// The tables of kernels/gemm/wide/residues.cl.
#pragma once

#include <gpucompute/program.hpp>

namespace gpucompute::detail {

/// The i8 products that hold one product in f64 or c128.
std::int64_t residue_planes(DType dtype);

/// PLANES, MODULUS and LARGEST_NORM.
std::map<std::string, Constant> residue_constants(DType dtype);

}  // namespace gpucompute::detail
