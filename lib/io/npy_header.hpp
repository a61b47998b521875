#pragma once

#include <gpucompute/dims.hpp>
#include <string>
#include <string_view>

namespace gpucompute::detail {

struct NpyHeader {
  DType dtype = DType::f32;
  Dims shape = {};
  bool is_fortran_order = false;
  bool is_big_endian = false;
  std::size_t data_offset = 0;
};

/// No header that we accept is longer.
constexpr std::size_t max_npy_header = 1 << 16;

/// `start` is the file's first `max_npy_header` bytes, or all of it. Throws IoError, with a cause
/// that reads on from the file's name, unless the file holds all the data that the header claims.
NpyHeader parse_npy_header(std::string_view start, std::uint64_t file_size);

/// Version 1.0, C order, little-endian.
std::string format_npy_header(DType dtype, const Dims& shape);

}  // namespace gpucompute::detail
