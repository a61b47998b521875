#include "gemm/gemm.hpp"

#include "expr/node.hpp"
#include "gemm/sums.hpp"
#include "ops/map.hpp"

namespace gpucompute::detail {
namespace {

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

bool try_engine(GemmEngine& engine, Stream& stream, const Product& product) {
  try {
    engine.multiply_any_values(stream, product);
    return true;
  } catch (const Declined& declined) {
    if (declined.cause == Declined::Cause::driver) warn_of_slower_engine(declined);
  } catch (const CacheMiss& miss) {
    warn_of_slower_engine(miss);  // The cache may have been filled where another engine won.
  } catch (const OutOfMemory&) {
    // The general engine needs less scratch.
  }
  return false;
}

}  // namespace

GemmResult GemmDispatcher::run(Stream& stream, const Expr& a, const Expr& b,
                               const GemmOptions& options) {
  const GemmCall call(stream, a, b, options);
  if (options.backend != GemmBackend::automatic)
    engine_for(options.backend).check_dtype(call.dtype);

  const bool has_terms =
      product(call.shape) != 0 && call.left.shape()[-1] != 0 && options.alpha != 0.0;
  const bool needs_engine = has_terms && !suits_sums(stream.device(), call);
  if (needs_engine && (as_tensor(a) == nullptr || as_tensor(b) == nullptr)) {
    const Tensor left = in_tensor(stream, a, "gemm");
    return run(stream, left, &node_of(a) == &node_of(b) ? left : in_tensor(stream, b, "gemm"),
               options);
  }

  const Tensor result =
      options.out ? options.out : stream.empty(call.result_shape, call.dtype, "gemm");
  if (needs_engine) return {result, run_engine(stream, call, call.as_matrices(result))};
  if (has_terms) {
    multiply_by_sums(stream, call, call.as_matrices(result));
  } else if (options.beta != 1.0) {
    assign(stream, result, options.beta == 0.0 ? false : scaled(result, options.beta));
  }
  return {result, GemmBackend::automatic};
}

GemmBackend GemmDispatcher::run_engine(Stream& stream, const GemmCall& call, const Tensor& result) {
  const auto& options = call.options;
  const Tensor a = in_tensor(stream, call.left, "gemm");
  const Tensor b = in_tensor(stream, call.right, "gemm");
  const bool is_direct =
      !may_overlap(result, a) && !may_overlap(result, b) && as_batch(result, call.batch);
  Tensor c = result;
  if (!is_direct)
    c = options.beta != 0.0 ? eval(stream, result) : stream.empty(call.shape, call.dtype, "gemm");
  const Tensor left = as_operand(stream, a, call.batch, call.dtype);
  // A Gram matrix stays one, even if its operand has to be copied.
  const Product product{
      left,
      is_transpose_of(a, b) ? transposed(left) : as_operand(stream, b, call.batch, call.dtype),
      *as_batch(c, call.batch),
      is_complex(call.dtype) && options.op_a == Op::adjoint,
      is_complex(call.dtype) && options.op_b == Op::adjoint,
      options.alpha,
      options.beta};
  const auto backend = multiply(stream, product, options.backend);
  if (!is_direct) assign(stream, result, c);
  return backend;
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
  for (auto* engine : rates_.faster_than_last(stream.device(), engines_, product.size())) {
    if (try_engine(*engine, stream, product)) return engine->backend();
  }
  auto& general = *engines_.back();
  try {
    general.multiply(stream, product);
    return general.backend();
  } catch (const FailedCheck& failed) {
    if (!try_engine(engine_for(GemmBackend::native), stream, product)) throw;
    warn_of_slower_engine(failed);
    return GemmBackend::native;
  }
}

}  // namespace gpucompute::detail
