#pragma once

#include "codegen/formula.hpp"
#include "runtime/stream.hpp"

namespace gpucompute::detail {

Tensor eval(Stream& stream, const Expr& expr);
void assign(Stream& stream, const Tensor& out, const Expr& expr,
            std::string_view operation = "assign");
Tensor zeros(Stream& stream, const Dims& shape, DType dtype);

/// The tensor itself if it is contiguous, and otherwise a copy that is.
Tensor contiguous(Stream& stream, const Tensor& tensor);

/// Evaluates parts of an expression until the rest fits one kernel over `shape`.
Expr split_to_fit(Stream& stream, const Expr& expr, const Dims& shape);

void check_inputs(const Stream& stream, const Formula& formula, std::string_view operation);

}  // namespace gpucompute::detail
