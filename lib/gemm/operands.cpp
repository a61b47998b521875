#include "gemm/operands.hpp"

#include "expr/node.hpp"
#include "ops/map.hpp"

namespace gpucompute::detail {
namespace {

/// Those that kernels/gemm/native/operand.cl reads.
bool can_stay_narrow(DType dtype) {
  return is_integer(dtype) ? size_of(dtype) <= 4 : is_inexact(dtype) && !is_complex(dtype);
}

StoredMatrices widened_batch(Stream& stream, const StoredMatrices& batch, DType dtype) {
  if (batch.values.dtype() == dtype) return batch;
  return {StoredMatrices{distinct_matrices(batch.values), batch.imaginary}
              .copy(stream, dtype)
              .broadcast_to(batch.values.shape())};
}

StoredMatrices as_operand(Stream& stream, StoredMatrices matrices, const GemmCall& call) {
  if (const auto view = as_batch(matrices.values, call.batch)) {
    matrices.values = *view;
    return can_stay_narrow(view->dtype()) ? matrices : widened_batch(stream, matrices, call.dtype);
  }
  const Dims matrix{matrices.values.shape()[-2], matrices.values.shape()[-1]};
  matrices.values = matrices.values.broadcast_to(concatenate(call.batch, matrix));
  return {matrices.copy(stream, call.dtype).reshape(concatenate({-1}, matrix))};
}

/// A Gram matrix stays one, even if its operand has to be copied.
template <class Change>
Product with_operands(Product product, const Change& change) {
  const StoredMatrices a = change({product.a, product.a_imaginary});
  const StoredMatrices b = product.is_gram() ? StoredMatrices{transposed(a.values), a.imaginary}
                                             : change({product.b, product.b_imaginary});
  std::tie(product.a, product.a_imaginary) = std::tie(a.values, a.imaginary);
  std::tie(product.b, product.b_imaginary) = std::tie(b.values, b.imaginary);
  return product;
}

}  // namespace

Tensor StoredMatrices::imaginary_parts() const {
  Layout layout = layout_of(values);
  layout.offset += imaginary.value_or(0);
  return with_layout(values, layout);
}

bool StoredMatrices::overlaps(const Tensor& result) const {
  return may_overlap(result, values) || (imaginary && may_overlap(result, imaginary_parts()));
}

Tensor StoredMatrices::copy(Stream& stream, DType dtype) const {
  if (!imaginary) return eval(stream, cast(values, dtype));
  return eval(stream,
              make_complex(cast(values, real_of(dtype)), cast(imaginary_parts(), real_of(dtype))));
}

std::optional<StoredMatrices> find_stored(const Node& formula) {
  if (formula.operation == Operation::load)
    return StoredMatrices{std::get<Tensor>(formula.payload)};
  const auto argument = [&](std::size_t nth) {
    auto stored = find_stored(*formula.arguments[nth]);
    if (stored) stored->values = stored->values.broadcast_to(formula.shape);
    return stored;
  };
  if (formula.operation == Operation::cast &&
      promote(formula.arguments[0]->dtype, formula.dtype) == formula.dtype)
    return argument(0);
  if (formula.operation != Operation::make_complex) return std::nullopt;
  const auto real = argument(0);
  const auto imaginary = argument(1);
  if (!real || !imaginary) return std::nullopt;
  const StoredMatrices pairs{real->values,
                             layout_of(imaginary->values).offset - layout_of(real->values).offset};
  const bool are_alike = real->values.dtype() == imaginary->values.dtype() &&
                         is_same_view(pairs.imaginary_parts(), imaginary->values);
  return are_alike ? std::optional(pairs) : std::nullopt;
}

Product product_of(Stream& stream, const GemmCall& call, const StoredMatrices& a,
                   const StoredMatrices& b, const Tensor& c) {
  stream.check_input(a.values, "gemm");
  stream.check_input(b.values, "gemm");
  const auto conjugates = [&](Op op) { return is_complex(call.dtype) && op == Op::adjoint; };
  const GemmOptions& options = call.options;
  return with_operands(
      {a.values, b.values, *as_batch(c, call.batch), conjugates(options.op_a),
       conjugates(options.op_b), options.alpha, options.beta, a.imaginary, b.imaginary},
      [&](const StoredMatrices& matrices) { return as_operand(stream, matrices, call); });
}

Product widened(Stream& stream, Product product) {
  const DType dtype = product.c.dtype();
  return with_operands(std::move(product), [&](const StoredMatrices& batch) {
    return widened_batch(stream, batch, dtype);
  });
}

}  // namespace gpucompute::detail
