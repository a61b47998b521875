/// @file
/// The whole public API, apart from interop.hpp and mpi.hpp.
///
/// Where a comment is silent, NumPy 2 and scipy.fft decide: C order, negative axes, broadcasting,
/// type promotion, normalisation, empty arrays. Option structs grow only at the end.
#pragma once

#include <gpucompute/context.hpp>
#include <gpucompute/error.hpp>
#include <gpucompute/npy.hpp>
#include <gpucompute/operator_names.hpp>
#include <gpucompute/print.hpp>
#include <gpucompute/queue.hpp>
