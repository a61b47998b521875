#include "cases/integer_product.hpp"

namespace cltool {
namespace {

using Words = std::vector<std::uint64_t>;

/// Booleans are so sparse that about half of the results are true.
Words random_operand(const IntegerProduct& of, std::int64_t lines, std::uint64_t seed) {
  const auto one_in = static_cast<std::uint64_t>(1 + std::sqrt(of.k));
  Words words;
  while (std::ssize(words) < of.batch * lines * of.k) {
    const auto bits = scramble(seed, words.size());
    words.push_back(of.dtype == DType::boolean ? std::uint64_t{bits % one_in == 0} : bits);
  }
  return words;
}

/// Modulo 2^64.
std::uint64_t exact_result(const IntegerProduct& of, const Words& a, const Words& b,
                           std::int64_t at) {
  const auto row = a.begin() + at / of.n * of.k;
  const auto column = b.begin() + at / (of.m * of.n) * of.k * of.n + at % of.n;
  std::uint64_t sum = 0;
  for (std::int64_t step = 0; step < of.k; ++step) sum += row[step] * column[step * of.n];
  return of.dtype == DType::boolean ? std::min<std::uint64_t>(sum, 1) : sum;
}

}  // namespace

std::string IntegerProduct::name() const {
  return fmt::format("{} {}x{}x{} NN batch {}", dtype, m, n, k, batch);
}

std::int64_t IntegerProduct::count_wrong(Queue& queue) const {
  const Words a = random_operand(*this, m, 0), b = random_operand(*this, n, 1);
  const Tensor c = queue.gemm(queue.eval(cast(queue.upload(a, {batch, m, k}), dtype)),
                              queue.eval(cast(queue.upload(b, {batch, k, n}), dtype)));
  const Words results = queue.download<std::uint64_t>(queue.eval(cast(c, DType::u64)));
  const auto unused_bits = 64 - 8 * size_of(dtype);
  std::int64_t wrong = 0;
  for (std::int64_t at = 0; const auto result : results) {
    const auto difference = result ^ exact_result(*this, a, b, at++);
    if ((difference << unused_bits) != 0) ++wrong;
  }
  return wrong;
}

std::vector<IntegerProduct> integer_products() {
  std::vector<IntegerProduct> all;
  for (const auto dtype : detail::all_dtypes) {
    if (detail::is_inexact(dtype)) continue;
    all.insert(all.end(),
               {{dtype, 2, 67, 45, 130}, {dtype, 1, 1031, 1, 77}, {dtype, 1, 2, 3, 90001}});
  }
  return all;
}

}  // namespace cltool
