#include "cases/gemm_case.hpp"

#include <numbers>

namespace cltool {
namespace {

using Complex = std::complex<double>;

/// One operand, addressed by its line (a row of A, a column of B) and its place in the depth.
struct Lines {
  std::int64_t count, depth;
  bool is_depth_fastest, conjugates;

  std::int64_t index(std::int64_t entry, std::int64_t line, std::int64_t k) const {
    return entry * count * depth + (is_depth_fastest ? line * depth + k : k * count + line);
  }
  Complex read(const HostArray& values, std::int64_t entry, std::int64_t line,
               std::int64_t k) const {
    const auto value = values[index(entry, line, k)];
    return conjugates ? std::conj(value) : value;
  }
};

Lines lines_of_a(const GemmCase& of) {
  return {of.m, of.k, of.op_a == Op::none, of.op_a == Op::adjoint};
}
Lines lines_of_b(const GemmCase& of) {
  return {of.n, of.k, of.op_b != Op::none, of.op_b == Op::adjoint};
}

bool has_gaps(const GemmCase& of) {
  return of.data == GemmData::reversed_with_gaps || of.data == GemmData::padded_rows;
}

int least_normal_exponent(DType dtype) {
  if (dtype == DType::f16) return -14;
  return is_double(dtype) ? -1022 : -126;
}

HostArray make_operand(const GemmCase& of, const Lines& lines, int side) {
  auto values = HostArray::random(of.dtype, of.batch * lines.count * lines.depth,
                                  static_cast<std::uint64_t>(side));
  if (of.data == GemmData::uniform || has_gaps(of)) return values;
  if (of.data == GemmData::shared_b) {
    const auto each = lines.count * lines.depth;
    for (auto at = each; side == 1 && at < values.size(); ++at) values.set(at, values[at - each]);
    return values;
  }
  const auto decades = [](std::int64_t at, std::int64_t count) {
    return count == 1 ? 0 : 30.0 * static_cast<double>(at) / static_cast<double>(count - 1) - 15;
  };
  const auto extra =
      HostArray::random(DType::c128, values.size(), 2 + static_cast<std::uint64_t>(side));
#pragma omp parallel for collapse(2)
  for (std::int64_t line = 0; line < of.batch * lines.count; ++line) {
    for (std::int64_t k = 0; k < lines.depth; ++k) {
      const auto at = lines.index(line / lines.count, line % lines.count, k);
      Complex value = values[at];
      if (of.data == GemmData::normal)
        value = std::polar(std::sqrt(-2 * std::log(std::abs(extra[at].real()) + 1e-300)),
                           std::numbers::pi * extra[at].imag());
      if (of.data == GemmData::positive) value = {std::abs(value.real()), std::abs(value.imag())};
      if (of.data == GemmData::scaled_lines)
        value *= std::pow(10, decades(line % lines.count, lines.count));
      if (of.data == GemmData::scaled_depth)
        value *= std::pow(10, (side == 0 ? 1 : -1) * decades(k, lines.depth));
      if (of.data == GemmData::subnormal)
        value *= std::ldexp(1, (side == 0 ? 1 : -1) * least_normal_exponent(of.dtype));
      // NaN in a vector would hide all else.
      if (of.data == GemmData::not_finite && line == 0 && k == 0 && (side == 0 || of.n > 1))
        value = side == 0 ? INFINITY : NAN;
      if (of.data == GemmData::i8_samples)
        value = {std::floor(128 * value.real()), std::floor(128 * value.imag())};
      values.set(at, value);
    }
  }
  return values;
}

/// Beside the results. NaN would outlast a stray update with beta.
constexpr float untouched = 12288;

/// For matrices of this shape and the case's gaps.
Tensor room_for(Queue& queue, const GemmCase& of, Dims shape, float filler) {
  if (of.data == GemmData::reversed_with_gaps) shape[-1] *= 2;
  if (of.data == GemmData::padded_rows) {
    ++shape[-2];
    shape[-1] = detail::round_up(shape[-1] + 1, 8);
  }
  return queue.eval(full(shape, filler, of.dtype));
}

Tensor matrices_in(const Tensor& room, const GemmCase& of, const Dims& shape) {
  if (of.data == GemmData::reversed_with_gaps) return room.slice(-1, {}, {}, -2);
  return room.slice(-2, 0, shape[-2]).slice(-1, 0, shape[-1]);
}

Expr on_device(Queue& queue, const GemmCase& of, const HostArray& operand, const Dims& shape) {
  const Tensor values = operand.upload(queue, shape);
  if (has_gaps(of)) {
    const Tensor view = matrices_in(room_for(queue, of, shape, NAN), of, shape);
    queue.assign(view, values);
    return view;
  }
  if (of.data != GemmData::i8_samples) return values;
  if (!is_complex(of.dtype)) return cast(queue.eval(cast(values, DType::i8)), of.dtype);
  const Tensor pairs = queue.eval(cast(stack({real(values), imag(values)}, -1), DType::i8));
  return cast(make_complex(pairs.slice(-1, 0, 1), pairs.slice(-1, 1, 2)).squeeze(-1), of.dtype);
}

bool is_finite(Complex value) { return std::isfinite(value.real()) && std::isfinite(value.imag()); }

/// An infinite f16 stands for whichever of the sums that overflow to it is nearest the expected
/// one.
double before_overflow(double result, double expected) {
  constexpr double least_to_overflow = 65520;
  if (!std::isinf(result) || !std::isfinite(expected)) return result;
  return std::copysign(std::max(std::abs(expected), least_to_overflow), result);
}

}  // namespace

std::string GemmCase::name() const {
  constexpr std::array data_names{"",
                                  " normal",
                                  " positive",
                                  " scaled lines",
                                  " scaled depth",
                                  " not finite",
                                  " i8 samples",
                                  " with gaps",
                                  " with one B",
                                  " padded",
                                  " subnormal"};
  return fmt::format("{} {}x{}x{} {}{}{}{}{}{}", dtype, m, n, k, "NTH"[static_cast<int>(op_a)],
                     "NTH"[static_cast<int>(op_b)], is_gram ? " gram" : "",
                     batch > 1 ? fmt::format(" batch {}", batch) : "",
                     data_names.at(static_cast<std::size_t>(data)), has_beta ? " with beta" : "");
}

GemmCase GemmCase::named(const std::string& name) {
  const auto words = split(name, ' ');
  if (words.size() >= 3 && words[2].size() == 2) {
    GemmCase found;
    for (const auto dtype : detail::all_dtypes) {
      if (detail::is_inexact(dtype) && gpucompute::to_string(dtype) == words[0])
        found.dtype = dtype;
    }
    for (const auto& [letter, op] : op_names) {
      if (letter == lowercase(words[2].substr(0, 1))) found.op_a = op;
      if (letter == lowercase(words[2].substr(1))) found.op_b = op;
    }
    found.batch =
        std::max<std::int64_t>(parse_integer(words.size() > 3 ? words.back() : "").value_or(1), 1);
    found.is_gram = words.size() > 3 && words[3] == "gram";
    found = found.with_size(words[1]);
    if (found.name() == name) return found;
  }
  fail("'{}' is not a product that cltool can run", one_line(name));
}

GemmCase GemmCase::with_size(const std::string& size) const {
  const Dims sizes = parse_shape(size);
  if (!detail::has({1, 3, 4}, rank_of(sizes)))
    fail("'{}' is not a size of a product; write N, MxNxK or BxMxNxK", size);
  const Dims sides = sizes.size() == 1 ? detail::filled(3, sizes[0]) : sizes;
  GemmCase sized = *this;
  std::tie(sized.m, sized.n, sized.k) = std::tuple(sides[-3], sides[-2], sides[-1]);
  if (sizes.size() == 4) sized.batch = sizes[0];
  if (is_gram && (sized.m != sized.n || op_a != Op::none || op_b != Op::adjoint))
    fail("a Gram matrix is A * A^H, so M and N are equal; {} is none", sized.name());
  for (const Dims& shape : {sized.a_shape(), sized.b_shape(), sized.c_shape()})
    detail::check_shape(shape, dtype, "gemm");
  return sized;
}

GemmCase::BlasSizes GemmCase::blas_sizes() const {
  const auto narrow = [](std::int64_t size) {
    if (!std::in_range<int>(size)) fail<Unsupported>("BLAS takes no size of {}", size);
    return static_cast<int>(size);
  };
  return {narrow(m),
          narrow(n),
          narrow(k),
          narrow(a_shape()[-2]),
          narrow(a_shape()[-1]),
          narrow(b_shape()[-1])};
}

GemmOperands GemmCase::operands() const {
  return {make_operand(*this, lines_of_a(*this), 0),
          make_operand(*this, lines_of_b(*this), is_gram ? 0 : 1)};
}

double GemmCase::error_of(const GemmOperands& given, const HostArray& c, double forgiven) const {
  const auto entries = sample(c.size(), std::clamp<std::int64_t>((16 << 20) / k, 1000, 1 << 16));
  const Lines rows = lines_of_a(*this);
  const Lines columns = lines_of_b(*this);
  double worst = 0;
#pragma omp parallel for reduction(max : worst) if (std::ssize(entries) * k > 1 << 20)
  for (const auto at : entries) {
    std::complex<long double> exact;
    double bound = 1e-300;
    for (std::int64_t step = 0; step < k; ++step) {
      const auto a = rows.read(given.a, at / (m * n), at / n % m, step);
      const auto b = columns.read(given.b, at / (m * n), at % n, step);
      const Complex term = is_complex(dtype) ? a * b : a.real() * b.real();
      exact += term;
      bound += std::sqrt(std::norm(term));
    }
    const Complex expected(exact);
    const Complex got =
        dtype == DType::f16 ? before_overflow(c[at].real(), expected.real()) : c[at];
    const bool is_special = !is_finite(expected) || !is_finite(got);
    const bool agrees = is_complex(dtype)
                            ? is_finite(expected) == is_finite(got)
                            : expected.real() == got.real() ||
                                  (std::isnan(expected.real()) && std::isnan(got.real()));
    const double special_error = agrees ? 0 : INFINITY;
    constexpr double least_normal_f16 = 0x1p-14;
    const double excess =
        std::abs(got - expected) - forgiven * std::max(std::abs(expected), least_normal_f16);
    worst = std::max(worst, is_special ? special_error : excess / bound);
  }
  return worst;
}

double GemmCase::error_of_sums() const {
  return (is_double(dtype) ? 0x1p-53 : 0x1p-24) * (8 + 3 * std::sqrt(static_cast<double>(k)));
}

OurGemm::OurGemm(Rig& rig, const GemmCase& of_case, const GemmOperands& operands)
    : queue_(rig.queue()),
      a_(on_device(queue_, of_case, operands.a, of_case.a_shape())),
      b_(of_case.is_gram ? a_ : on_device(queue_, of_case, operands.b, of_case.b_shape())),
      around_result_(room_for(queue_, of_case, of_case.c_shape(), untouched)),
      options_{.op_a = of_case.op_a,
               .op_b = of_case.op_b,
               .out = matrices_in(around_result_, of_case, of_case.c_shape()),
               .backend = of_case.backend} {
  queue_.assign(options_.out, NAN);  // Which beta 0 must ignore.
  if (of_case.data == GemmData::shared_b) b_ = b_.slice(0, 0, 1);
}

void OurGemm::multiply() {
  used_ = detail::state_of(queue_.context())
              .gemm.run(detail::Internals::stream(queue_), a_, b_, options_)
              .backend;
}

HostArray OurGemm::result() {
  const Tensor& out = options_.out;
  return HostArray::download(queue_, out.is_contiguous() ? out : queue_.eval(out));
}

bool OurGemm::spared_gaps() {
  queue_.assign(options_.out, untouched);
  return queue_.item<bool>(all(around_result_ == untouched));
}

void OurGemm::blend() {
  const auto multiply_with = [&](Complex alpha, Complex beta) {
    GemmOptions options = options_;
    std::tie(options.alpha, options.beta) = std::pair(alpha, beta);
    queue_.gemm(a_, b_, options);
  };
  const Tensor& out = options_.out;
  multiply_with(-2, 0);
  if (is_complex(out.dtype())) {
    queue_.assign(out, out * std::complex(0.F, 1.F));  // So that no like parts cancel.
    multiply_with({-0.5, 0.25}, {0.125, -0.25});
  } else {
    multiply_with(-0.75, 0.125);
  }
  queue_.assign(out, -out);
}

}  // namespace cltool
