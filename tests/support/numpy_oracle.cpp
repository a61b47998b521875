#include "support/numpy_oracle.hpp"

#include "core/tensor.hpp"
#include "expr/node.hpp"
#include "io/npy_header.hpp"

namespace test {
namespace detail = gc::detail;

detail::Scalar NumPy::draw(DType dtype, Values values) {
  using detail::Scalar;
  if (dtype == DType::boolean) return Scalar(below(2) == 0);
  const auto part = [&]() -> double {
    constexpr double nan = std::numeric_limits<double>::quiet_NaN();
    constexpr std::array<double, 12> special{0.0, -0.0, HUGE_VAL, -HUGE_VAL, nan,  -nan,
                                             1,   -1,   1e-5,     6e4,       1e30, -1e-30};
    if (values == Values::whole || below(4) == 0) return static_cast<double>(below(4));
    if (values == Values::awkward && below(4) == 0) return special.at(random() % special.size());
    return std::normal_distribution<double>(0, 2)(random);
  };
  if (detail::is_inexact(dtype)) return detail::convert(Scalar(cdouble{part(), part()}), dtype);
  // Integers wrap, as they are cut to their size.
  const auto top_bit = std::uint64_t{1} << (8 * size_of(dtype) - 1);
  const std::array extremes{random(), random(), top_bit, top_bit - 1};
  const bool is_extreme = values == Values::awkward && below(2) == 0;
  Scalar scalar(is_extreme
                    ? extremes.at(random() % extremes.size())
                    : static_cast<std::uint64_t>(std::lround(std::fmod(std::fmax(part(), -9), 9))));
  scalar.dtype = dtype;
  return scalar;
}

Tensor NumPy::sample(const std::string& name, const Dims& shape, DType dtype, Values values) {
  const bool is_transposed = below(3) == 0;
  const auto step = std::array{1, 1, 1, -1, 2}.at(random() % 5);
  const auto size = detail::product(shape);
  const auto offset = below(2);
  std::vector<unsigned char> bytes(static_cast<std::size_t>(offset + size * std::abs(step)) *
                                   size_of(dtype));
  for (std::size_t at = 0; at < bytes.size(); at += size_of(dtype))
    std::memcpy(&bytes[at], draw(dtype, values).bytes.data(), size_of(dtype));
  const auto flat = queue.upload(bytes).view(dtype).slice(0, offset, {}).slice(0, {}, {}, step);
  const auto reversed = detail::transpose(detail::contiguous_layout(shape, dtype), {}).shape;
  return named(name, is_transposed ? flat.reshape(reversed).transpose() : flat.reshape(shape));
}

Tensor NumPy::sample_integers(const std::string& name, const Dims& shape, std::int64_t low,
                              std::int64_t high, DType dtype) {
  Host host(shape);
  for (auto& value : host.values) value = static_cast<double>(low + below(high - low));
  return named(name, to_device(host, dtype));
}

/// Its whole buffer, so that no kernel of the library has a hand in it.
std::string NumPy::saved(const Tensor& tensor) {
  const auto& layout = detail::layout_of(tensor);
  const auto size =
      tensor.size() == 0 ? 0 : detail::end_byte(layout) / detail::item_bytes(layout.dtype);
  const auto file = fmt::format("{}.npy", steps_.size());
  const auto buffer = detail::with_layout(tensor, detail::contiguous_layout({size}, layout.dtype));
  const auto bytes = queue.download<unsigned char>(buffer.view(DType::u8));
  folder_.write(file,
                detail::format_npy_header(layout.dtype, {size}).append(bytes.begin(), bytes.end()));
  return fmt::format(R"({{"file": "{}", "offset": {}, "shape": [{}], "strides": [{}]}})", file,
                     layout.offset, fmt::join(layout.shape, ","), fmt::join(layout.strides, ","));
}

Tensor NumPy::named(const std::string& name, const Tensor& tensor) {
  steps_.push_back(fmt::format(R"("name": {:?}, "value": {})", name, saved(tensor)));
  return tensor;
}

void NumPy::run(const std::string& statement) {
  steps_.push_back(fmt::format(R"("statement": {:?})", statement));
}

void NumPy::check(const std::string& python, const Expr& actual, Tolerance tolerance) {
  const auto* tensor = detail::as_tensor(actual);
  steps_.push_back(fmt::format(R"("python": {:?}, "actual": {}, "ulps": {}, "floor": {})", python,
                               saved(tensor != nullptr ? *tensor : queue.eval(actual)),
                               tolerance.ulps, tolerance.floor));
}

void NumPy::check_close(const std::string& python, const Expr& actual) {
  const Tensor result = queue.eval(actual);
  double largest = 0;
  for (const auto value : to_host(result).values) largest = std::max(largest, std::abs(value));
  check(python, result, {20, largest});
}

void NumPy::check_call(const std::string& python, const std::function<Expr()>& call,
                       Tolerance tolerance) {
  const auto refusal = message_of<gc::InvalidArgument>([&] { check(python, call(), tolerance); });
  if (!refusal.empty())
    steps_.push_back(fmt::format(R"("python": {:?}, "refusal": {:?})", python, refusal));
}

void NumPy::check_text(const std::string& python, const std::string& actual) {
  steps_.push_back(fmt::format(R"("python": {:?}, "text": {:?})", python, actual));
}

void NumPy::for_dtypes(int count, const std::function<void(DType)>& round) {
  auto dtypes = detail::all_dtypes;
  random.seed(std::hash<std::string>()(boost::unit_test::framework::current_test_case().p_name));
  std::ranges::shuffle(dtypes, random);
  if (const int asked = number_from_environment("PROPERTY_ROUNDS", 0))
    count = std::max<int>(asked, dtypes.size());
  for (int at = 0; at < count; ++at) {
    const DType dtype = dtypes.at(static_cast<std::size_t>(at) % dtypes.size());
    BOOST_TEST_CONTEXT(dtype) round(dtype);
  }
}

void NumPy::teardown() {
  if (steps_.empty()) return;
  folder_.write("steps.json", fmt::format("[{{{}}}]", fmt::join(steps_, "},\n{")));
  const ScopedVariable packages("VENV", source_file(".deps/venv"));
  const ScopedVariable script("ORACLE", source_file("tests/support/numpy_oracle.py"));
  const ScopedVariable steps("STEPS", folder_.path());
  BOOST_CHECK_EQUAL(std::system(R"(PATH="$VENV/bin:$PATH" python3 "$ORACLE" "$STEPS")"), 0);
}

}  // namespace test
