#include "gemm/gemm.hpp"

#include "gemm/check.hpp"
#include "gemm/parameters.hpp"
#include "gemm/tiling.hpp"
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
  if (options.backend == GemmBackend::tensor_cores && !suits_tensor_cores(dtype)) {
    fail<Unsupported>("gemm: the tensor-core back end takes f16, f32 and c64, not {}", dtype);
  }
}

void scale(Stream& stream, const Tensor& c, std::complex<double> beta) {
  if (beta == 0.0) {
    assign(stream, c, 0);
  } else if (beta != 1.0) {
    assign(stream, c, is_complex(c.dtype()) ? c * beta : c * beta.real());
  }
}

}  // namespace

GemmResult Multiplier::gemm(Stream& stream, const Tensor& a, const Tensor& b,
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

GemmBackend Multiplier::multiply(Stream& stream, const Product& product, GemmBackend wanted) {
  if (wanted == GemmBackend::tensor_cores) {
    const auto cores = trusted_tensor_cores(stream, product.c.dtype());
    if (!cores->generation) throw Unsupported(cores->why_none);
    if (multiply_on_tensor_cores(stream, product, *cores->generation)) return wanted;
    throw Unsupported(
        "gemm: the operands hold infinities or NaN, or span too wide a range for tensor cores to "
        "keep the accuracy of f32; GemmBackend::automatic takes them");
  }
  if (wanted == GemmBackend::automatic && try_tensor_cores(stream, product))
    return GemmBackend::tensor_cores;
  use_clblast(stream, product);
  return GemmBackend::clblast;
}

std::shared_ptr<const Multiplier::Trusted> Multiplier::trusted_tensor_cores(Stream& stream,
                                                                            DType dtype) {
  if (auto known = trusted_.find(bytes_of(dtype))) return known;
  std::vector generations{stream.device().capabilities().matrix_instructions};
  if (generations[0] == MatrixInstructions::wgmma)
    generations.push_back(MatrixInstructions::mma_sync);
  auto trusted = std::make_shared<Trusted>();
  std::exception_ptr miss;  // What was never built may be what this driver refuses.
  for (const auto generation : generations) {
    try {
      if (gives_known_answer(stream, dtype, generation)) trusted->generation = generation;
      trusted->why_none = fmt::format(
          "gemm: the tensor-core kernels give a wrong answer in {} on this driver", dtype);
    } catch (const BuildError& error) {
      if (!is_fault_of_the_kernel(error)) miss = std::current_exception();
      trusted->why_none = error.what();
    } catch (const Unsupported& error) {
      trusted->why_none = error.what();
    }
    if (trusted->generation) break;
  }
  if (!trusted->generation && miss) std::rethrow_exception(miss);
  trusted_.insert(bytes_of(dtype), trusted);
  return trusted;
}

bool Multiplier::try_tensor_cores(Stream& stream, const Product& product) {
  if (!is_faster_on_tensor_cores(stream.device(), product)) return false;
  try {
    const auto cores = trusted_tensor_cores(stream, product.c.dtype());
    if (cores->generation) return multiply_on_tensor_cores(stream, product, *cores->generation);
    warn_once("tensor cores", fmt::format("gemm uses CLBlast alone: {}", cores->why_none));
    return false;
  } catch (const OutOfMemory&) {
    return false;  // CLBlast needs less scratch.
  }
}

void Multiplier::use_clblast(Stream& stream, const Product& product) {
  const DType dtype = product.c.dtype();
  if (dtype == DType::f16) {
    // CLBlast would also add in f16, which loses most of a long sum.
    const Dims batch{product.batch()};
    Product wide = product;
    wide.a = as_operand(stream, product.a, batch, DType::f32);
    wide.b = as_operand(stream, product.b, batch, DType::f32);
    wide.c = product.beta != 0.0 ? eval(stream, cast(product.c, DType::f32))
                                 : stream.empty(product.c.shape(), DType::f32);
    use_clblast(stream, wide);
    return assign(stream, product.c, wide.c);
  }
  auto settings = settings_.find(bytes_of(dtype));
  if (!settings) {
    settings = std::make_shared<Settings>(choose_gemm_settings(stream.device(), dtype));
    settings_.insert(bytes_of(dtype), settings);
  }
  multiply_with_clblast(stream, product, *settings);
}

}  // namespace gpucompute::detail
