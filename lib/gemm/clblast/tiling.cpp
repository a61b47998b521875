#include "gemm/clblast/tiling.hpp"

#include "gemm/engine.hpp"
#include "ops/map.hpp"

namespace gpucompute::detail {
namespace {

/// CLBlast may keep padded copies of all three matrices in one buffer.
std::int64_t padded_elements(const Product& product, const Settings& settings) {
  const auto tile = std::max(settings.at("MWG"), settings.at("NWG"));
  const auto m = round_up(product.m(), tile);
  const auto n = round_up(product.n(), tile);
  const auto k = round_up(product.k(), settings.at("KWG"));
  return product.batch() * (m * k + k * n + m * n);
}

std::pair<Product, Product> halves(const Product& whole) {
  std::pair parts{whole, whole};
  const auto cut = [&](Tensor Product::*tensor, int axis) {
    const auto middle = (whole.*tensor).shape()[axis] / 2;
    parts.first.*tensor = (whole.*tensor).slice(axis, 0, middle);
    parts.second.*tensor = (whole.*tensor).slice(axis, middle, {});
  };
  const auto longest = std::max({whole.m(), whole.n(), whole.k()});
  if (whole.batch() > 1) {
    for (const auto tensor : {&Product::a, &Product::b, &Product::c}) cut(tensor, 0);
  } else if (longest == whole.m()) {
    cut(&Product::a, 1);
    cut(&Product::c, 1);
  } else if (longest == whole.n()) {
    cut(&Product::b, 2);
    cut(&Product::c, 2);
  } else {
    cut(&Product::a, 2);
    cut(&Product::b, 1);
    parts.second.beta = 1;
  }
  return parts;
}

}  // namespace

void multiply_with_clblast(Encoder& encoder, const Product& product, Clblast& clblast,
                           std::int64_t index_limit) {
  const auto buffer_elements =
      encoder.device().info().max_allocation_bytes / size_of(product.c.dtype());
  const auto padded = padded_elements(product, clblast.settings());
  const bool can_be_cut = std::max({product.batch(), product.m(), product.n(), product.k()}) > 1;
  if (can_be_cut && (padded > index_limit || std::cmp_greater(padded, buffer_elements))) {
    const auto [first, second] = halves(product);
    multiply_with_clblast(encoder, first, clblast, index_limit);
    try {
      multiply_with_clblast(encoder, second, clblast, index_limit);
    } catch (const FailedCheck& failed) {
      throw DeviceError(failed.what());  // `c` has been touched, so no other engine may try.
    }
    return;
  }
  // CLBlast reads a matrix that starts a buffer through pointers to vectors.
  const auto is_usable = [&](const Tensor& matrices) {
    return is_blas_layout(matrices) && allocation_of(matrices).is_aligned(widest_alignment) &&
           end_byte(layout_of(matrices)) / item_bytes(matrices.dtype()) <= index_limit;
  };
  Product usable = product;
  const bool stages_c = !is_usable(product.c);
  if (stages_c)
    usable.c = product.beta != 0.0 ? eval(encoder, product.c)
                                   : encoder.empty(product.c.shape(), product.c.dtype());
  const auto prepare = [&](Tensor& operand, bool& conjugates) {
    // BLAS conjugates only while it transposes.
    if (is_usable(operand) && (!conjugates || is_row_major(operand) != is_row_major(usable.c)))
      return;
    const Expr values = distinct_matrices(operand);
    operand = eval(encoder, std::exchange(conjugates, false) ? conj(values) : values)
                  .broadcast_to(operand.shape());
  };
  const bool is_gram = !product.conjugates_a && is_transpose_of(product.a, product.b);
  prepare(usable.a, usable.conjugates_a);
  if (is_gram) usable.b = transposed(usable.a);  // One copy serves both sides.
  prepare(usable.b, usable.conjugates_b);
  clblast.gemm(encoder, usable);
  if (stages_c) assign(encoder, product.c, usable.c);
}

}  // namespace gpucompute::detail
