#include "gemm/gemm.hpp"

#include "expr/node.hpp"
#include "gemm/sums.hpp"
#include "ops/map.hpp"

namespace gpucompute::detail {
namespace {

Product as_taken_by(const GemmEngine& engine, Stream& stream, const Product& product) {
  return engine.reads_narrow_operands() ? product : widened(stream, product);
}

bool try_engine(GemmEngine& engine, Stream& stream, const Product& product) {
  try {
    engine.multiply_any_values(stream, as_taken_by(engine, stream, product));
    return true;
  } catch (const Declined& declined) {
    if (declined.cause == Declined::Cause::driver) warn_of_slower_engine(declined);
  } catch (const CacheMiss& miss) {
    warn_of_slower_engine(miss);  // The cache may have been filled where another engine won.
  } catch (const OutOfMemory&) {
    // Another engine may need less scratch.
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
  const auto left = find_stored(node_of(call.left));
  const auto right = find_stored(node_of(call.right));
  if (needs_engine && !(left && right)) {
    const Expr stored = left ? a : eval(stream, a);
    if (&node_of(a) == &node_of(b)) return run(stream, stored, stored, options);
    return run(stream, stored, right ? b : eval(stream, b), options);
  }

  const Tensor result =
      options.out ? options.out : stream.empty(call.result_shape, call.dtype, "gemm");
  if (needs_engine && left && right)
    return {result, run_engine(stream, call, *left, *right, call.as_matrices(result))};
  if (has_terms) {
    multiply_by_sums(stream, call, call.as_matrices(result));
  } else if (options.beta != 1.0) {
    assign(stream, result, options.beta == 0.0 ? false : scaled(result, options.beta));
  }
  return {result, GemmBackend::automatic};
}

GemmBackend GemmDispatcher::run_engine(Stream& stream, const GemmCall& call,
                                       const StoredMatrices& a, const StoredMatrices& b,
                                       const Tensor& result) {
  const auto& options = call.options;
  const bool is_direct = !a.overlaps(result) && !b.overlaps(result) && as_batch(result, call.batch);
  Tensor c = result;
  if (!is_direct)
    c = options.beta != 0.0 ? eval(stream, result) : stream.empty(call.shape, call.dtype, "gemm");
  const auto backend = multiply(stream, product_of(stream, call, a, b, c), options.backend);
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
    auto& engine = engine_for(wanted);
    engine.multiply(stream, as_taken_by(engine, stream, product));
    return wanted;
  }
  const bool has_vector = product.m() == 1 || product.n() == 1;
  if (has_vector && try_engine(engine_for(GemmBackend::native), stream, product))
    return GemmBackend::native;
  for (auto* engine : rates_.faster_than_last(stream.device(), engines_, product.size())) {
    if (try_engine(*engine, stream, product)) return engine->backend();
  }
  auto& general = *engines_.back();
  std::optional<Product> taken;
  try {
    taken = as_taken_by(general, stream, product);
  } catch (const OutOfMemory&) {
    if (!try_engine(engine_for(GemmBackend::native), stream, product)) throw;
    return GemmBackend::native;
  }
  try {
    general.multiply(stream, *taken);
    return general.backend();
  } catch (const FailedCheck& failed) {
    if (!try_engine(engine_for(GemmBackend::native), stream, product)) throw;
    warn_of_slower_engine(failed);
    return GemmBackend::native;
  }
}

}  // namespace gpucompute::detail
