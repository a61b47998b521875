/// @file
/// Tensors, shapes and dtypes on a stream.
#pragma once

#include <gpucompute/expr.hpp>
#include <ostream>

namespace gpucompute {

/// The values as NumPy prints them, with only the corners of more than 1000. Waits for the work
/// that writes them. Throws InvalidArgument for a tensor that refers to nothing, and otherwise as
/// any call of a Queue may.
GPUCOMPUTE_API std::string to_string(const Tensor& tensor);

/// Prints to_string(). It is a template so that a program's own operator for these types wins.
template <OneOf<Tensor, Dims, DType> T>
std::ostream& operator<<(std::ostream& out, const T& value) {
  return out << gpucompute::to_string(value);
}

/// A formula has no values yet: print `queue.eval(formula)`.
template <std::same_as<Expr> T>
std::ostream& operator<<(std::ostream& out, const T& evaluate_it_first) = delete;

}  // namespace gpucompute
