// Elementwise work. No expression that this folder is given has sources; see graph/.
#pragma once

#include "codegen/formula.hpp"
#include "runtime/encoder.hpp"

namespace gpucompute::detail {

Tensor eval(Encoder& encoder, const Expr& expr);
void assign(Encoder& encoder, const Tensor& out, const Expr& expr,
            std::string_view operation = "assign");
Tensor zeros(Encoder& encoder, const Dims& shape, DType dtype);

/// The tensor that the expression is, or else a new one.
Tensor in_tensor(Encoder& encoder, const Expr& expr, std::string_view operation);
/// The tensor itself if it is contiguous, and otherwise a copy that is.
Tensor contiguous(Encoder& encoder, const Tensor& tensor);

/// Evaluates parts of an expression until the rest fits one kernel over `shape`.
Expr split_to_fit(Encoder& encoder, const Expr& expr, const Dims& shape);

/// The expression, with its tensors checked, and split if it is too large.
Expr for_one_kernel(Encoder& encoder, const Expr& expr, std::string_view operation);

}  // namespace gpucompute::detail
