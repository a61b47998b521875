#include "gemm/gemm.hpp"

#include "ops/map.hpp"

namespace gpucompute::detail {
namespace {

Dims batch_shape(const Tensor& matrices) {
  return pick(matrices.shape(), axis_range(0, rank_of(matrices.shape()) - 2));
}

Tensor with_op(const Stream& stream, const Tensor& matrices, Op op, std::string_view name) {
  stream.check_input(matrices, "gemm");
  const int rank = rank_of(matrices.shape());
  if (rank < 2)
    fail("gemm: {} is {}, and needs at least two axes; reshape a vector to (n, 1) or (1, n)", name,
         matrices.shape());
  return op == Op::none
             ? matrices
             : matrices.transpose(concatenate(axis_range(0, rank - 2), {rank - 1, rank - 2}));
}

/// The view of shape (batch, rows, columns), if one stride can step through the batch.
std::optional<Tensor> as_batch(const Tensor& matrices, const Dims& batch) {
  const Dims matrix{matrices.shape()[-2], matrices.shape()[-1]};
  const auto layout = try_reshape(layout_of(matrices.broadcast_to(concatenate(batch, matrix))),
                                  concatenate({product(batch)}, matrix));
  return layout ? std::optional(with_layout(matrices, *layout)) : std::nullopt;
}

Tensor as_operand(Stream& stream, const Tensor& matrices, const Dims& batch, DType dtype) {
  if (const auto view = as_batch(matrices, batch)) {
    return view->dtype() == dtype
               ? *view
               : eval(stream, cast(distinct_matrices(*view), dtype)).broadcast_to(view->shape());
  }
  const Dims shape = concatenate(batch, {matrices.shape()[-2], matrices.shape()[-1]});
  return eval(stream, cast(matrices.broadcast_to(shape), dtype))
      .reshape({-1, shape[-2], shape[-1]});
}

void check_options(const Stream& stream, const GemmOptions& options, const Dims& shape,
                   DType dtype) {
  if (!is_inexact(dtype))
    fail("gemm: the operands are {}; cast them to f16, f32, f64, c64 or c128", dtype);
  stream.device().require(dtype, "gemm");
  if (!is_complex(dtype) && (options.alpha.imag() != 0 || options.beta.imag() != 0)) {
    fail("gemm: alpha and beta must be real, because the operands are {}", dtype);
  }
  if (options.beta != 0.0 && !options.out)
    fail("gemm: beta is not 0, so there must be an `out` to scale");
  if (options.out) stream.check_output(options.out, shape, dtype, "gemm");
}

void scale(Stream& stream, const Tensor& c, std::complex<double> beta) {
  if (beta == 0.0) {
    assign(stream, c, 0);
  } else if (beta != 1.0) {
    assign(stream, c, is_complex(c.dtype()) ? c * beta : c * beta.real());
  }
}

bool try_engine(GemmEngine& engine, Stream& stream, const Product& product) {
  try {
    engine.multiply(stream, product);
    return true;
  } catch (const Declined& declined) {
    if (declined.cause == Declined::Cause::driver)
      warn_once("slower gemm", fmt::format("gemm uses a slower back end: {}", declined.what()));
  } catch (const OutOfMemory&) {
    // The general engine needs less scratch.
  }
  return false;
}

}  // namespace

GemmResult GemmDispatcher::run(Stream& stream, const Tensor& a, const Tensor& b,
                               const GemmOptions& options) {
  const Tensor left = with_op(stream, a, options.op_a, "a");
  const Tensor right = with_op(stream, b, options.op_b, "b");
  const auto k = left.shape()[-1];
  if (k != right.shape()[-2]) {
    fail("gemm: a is {}{} and b is {}{}, so the inner sizes {} and {} differ", a.shape(),
         options.op_a == Op::none ? "" : " transposed", b.shape(),
         options.op_b == Op::none ? "" : " transposed", k, right.shape()[-2]);
  }
  const Dims batch = broadcast_shapes(batch_shape(a), batch_shape(b), "gemm");
  const Dims shape = concatenate(batch, {left.shape()[-2], right.shape()[-1]});
  const DType dtype = promote(a.dtype(), b.dtype());
  check_options(stream, options, shape, dtype);
  if (options.backend != GemmBackend::automatic) engine_for(options.backend).check_dtype(dtype);

  const Tensor result = options.out ? options.out : stream.empty(shape, dtype, "gemm");
  if (result.size() == 0 || k == 0 || options.alpha == 0.0) {
    scale(stream, result, options.beta);
    return {result, GemmBackend::automatic};
  }
  const bool is_direct =
      !may_overlap(result, a) && !may_overlap(result, b) && as_batch(result, batch);
  Tensor c = result;
  if (!is_direct)
    c = options.beta != 0.0 ? eval(stream, result) : stream.empty(shape, dtype, "gemm");
  const Product product{as_operand(stream, left, batch, dtype),
                        as_operand(stream, right, batch, dtype),
                        *as_batch(c, batch),
                        is_complex(dtype) && options.op_a == Op::adjoint,
                        is_complex(dtype) && options.op_b == Op::adjoint,
                        options.alpha,
                        options.beta};
  const auto backend = multiply(stream, product, options.backend);
  if (!is_direct) assign(stream, result, c);
  return {result, backend};
}

GemmEngine& GemmDispatcher::engine_for(GemmBackend backend) const {
  const auto found = std::ranges::find(engines_, backend, &GemmEngine::backend);
  if (found == engines_.end()) fail("gemm: {} is not a GemmBackend", static_cast<int>(backend));
  return **found;
}

GemmBackend GemmDispatcher::multiply(Stream& stream, const Product& product, GemmBackend wanted) {
  if (wanted != GemmBackend::automatic) {
    engine_for(wanted).multiply(stream, product);
    return wanted;
  }
  auto& general = *engines_.back();
  for (const auto& special : std::span(engines_).first(engines_.size() - 1)) {
    const auto time = special->estimate(stream.device(), product);
    if (time && time < general.estimate(stream.device(), product) &&
        try_engine(*special, stream, product))
      return special->backend();
  }
  general.multiply(stream, product);
  return general.backend();
}

}  // namespace gpucompute::detail
