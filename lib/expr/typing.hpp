// NumPy 2's promotion, in which a plain scalar takes the precision of the tensor that it meets.
#pragma once

#include "expr/node.hpp"

namespace gpucompute::detail {

DType common_type(const Expr& a, const Expr& b);

/// Whether this is a plain integer scalar that the integer type `dtype` cannot hold.
bool is_out_of_range(const Expr& expr, DType dtype);

/// Like `cast`, but refuses a scalar that is out of range.
Expr as_type(const Expr& expr, DType dtype, std::string_view operation);

/// Like `as_type`, but only within a kind or to a wider one, as NumPy fills an `out`.
Expr for_output(const Expr& expr, DType dtype, std::string_view operation);

}  // namespace gpucompute::detail
