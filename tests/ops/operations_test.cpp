#include <cfloat>

#include "api/context_state.hpp"
#include "core/dtypes.hpp"
#include "ops/map.hpp"
#include "support/support.hpp"

using namespace test;

namespace {

constexpr double inf = INFINITY;
constexpr double nan_value = NAN;

struct Operations : Fixture {
  /// Evaluates all of `exprs` in one kernel, a row each, because every kernel costs a compile.
  Host rows(const std::vector<Expr>& exprs) {
    const auto count = std::ssize(exprs);
    const auto row = queue.eval(gc::arange(count)).reshape({count, 1});
    Expr chosen = exprs[0];
    for (std::size_t at = 1; at < exprs.size(); ++at) chosen = where(row == at, exprs[at], chosen);
    return to_host(queue.eval(chosen));
  }

  Tensor list(DType dtype, const std::vector<cdouble>& numbers) {
    Host host(Dims{numbers.size()});
    host.values = numbers;
    return to_device(host, dtype);
  }

  static void check(const Host& actual, const std::vector<cdouble>& expected,
                    double tolerance = 0) {
    BOOST_REQUIRE_EQUAL(actual.values.size(), expected.size());
    for (std::size_t at = 0; at < expected.size(); ++at) {
      const auto is_close = [&](double a, double b) {
        return a == b || (std::isnan(a) && std::isnan(b)) ||
               (std::isfinite(b) && std::abs(a - b) <= tolerance * std::abs(expected[at]));
      };
      BOOST_CHECK_MESSAGE(is_close(actual.values[at].real(), expected[at].real()) &&
                              is_close(actual.values[at].imag(), expected[at].imag()),
                          "at " << at << ": " << actual.values[at] << " is not " << expected[at]);
    }
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(operations, Operations)

BOOST_AUTO_TEST_CASE(every_dtype_computes_and_casts, *label("slow")) {
  for (const auto dtype : gc::detail::all_dtypes) {
    BOOST_TEST_CONTEXT(dtype) {
      const auto x = list(dtype, {0, 1, 1});
      const auto y = list(DType::f32, {1, 0, 1});
      const double two = dtype == DType::boolean ? 1 : 2;
      check(rows({x * x + cast(y, dtype), cast(cast(x, DType::f32) < y, dtype),
                  maximum(x, cast(abs(x) == 0, dtype))}),
            {1, 1, two, 1, 0, 0, 1, 1, 1});
    }
  }
}

BOOST_AUTO_TEST_CASE(integers_wrap_and_never_trap) {
  const double low = INT32_MIN;
  const auto a = list(DType::i32, {7, -7, 5, low, -3});
  const auto b = list(DType::i32, {-2, 2, 0, -1, 33});
  check(rows({floor_divide(a, b), mod(a, b), a << b, a >> b, abs(a), ~a ^ (b & 3), pow(b, 3)}),
        {-4, -4, 0, low, -1, -1,  1, 0,  0, 30, 0,          -28, 5,  0, 0, 0,  -2,   5,
         -1, -1, 7, 7,   5,  low, 3, -6, 4, -6, 2147483644, 3,   -8, 8, 0, -1, 35937});
  check(to_host(queue.eval(a / b)), {-3.5, -3.5, inf, -low, -3.0 / 33});
  const auto huge = queue.upload(std::array{UINT64_MAX, 1UL << 53});
  const auto negative = queue.upload(std::array{-1L, (1L << 53) + 1});
  check(rows({huge == negative, huge > negative, huge >= -1, cast(huge, DType::u8) + 1 == 0}),
        {0, 0, 1, 0, 1, 1, 1, 0});
}

BOOST_AUTO_TEST_CASE(special_floats_give_numpys_values) {
  for (const auto dtype : {DType::f32, DType::f64}) {
    const auto a = list(dtype, {nan_value, 1, -5, inf, 2.5});
    const auto b = list(dtype, {1, nan_value, inf, 2, 0});
    const double n = nan_value;
    check(rows({maximum(a, b), minimum(a, b), mod(a, b), floor_divide(a, b), round(a),
                isnan(a) | (a != a), isfinite(b), a >= b}),
          {n, n, inf, inf, 2.5, n, n, -5, 2, 0, n, n, inf, n, n, n, n, -1, n, inf,
           n, 1, -5,  inf, 2,   1, 0, 0,  0, 0, 1, 0, 0,   1, 1, 0, 0, 0,  1, 1});
  }
}

BOOST_AUTO_TEST_CASE(f16_rounds_after_each_operation) {
  const auto x = list(DType::f16, {2048, 60000});
  check(rows({x + 1 + 1, x * 2 / 2}), {2048, 60000, 2048, inf});
}

BOOST_AUTO_TEST_CASE(functions_match_the_standard_library, *label("slow")) {
  for (const auto dtype : {DType::f32, DType::f64, DType::c64, DType::c128}) {
    BOOST_TEST_CONTEXT(dtype) {
      const auto x = list(dtype, {{0.3, -1.25}, {2.5, 0.5}, {0.99, 0.01}, {7, 3}});
      std::vector<cdouble> expected;
      for (const auto& function : std::vector<std::function<cdouble(cdouble)>>{
               [](auto z) { return std::sqrt(z); }, [](auto z) { return std::exp(z); },
               [](auto z) { return std::log(z); }, [](auto z) { return std::sin(z); },
               [](auto z) { return std::cos(z); }, [](auto z) { return std::tan(z); },
               [](auto z) { return std::tanh(z); },
               [](auto z) { return std::pow(z, z) + std::pow(z, -3); },
               [](auto z) { return std::arg(cdouble(1) - z) + std::conj(z) / (z + 1.0); },
               [](auto z) {
                 return std::hypot(z.real(), 2) + std::atan2(z.imag(), z.real()) +
                        std::floor(z.real()) - std::ceil(z.imag());
               }}) {
        for (const auto z : to_host(x).values) expected.push_back(function(z));
      }
      check(rows({sqrt(x), exp(x), log(x), sin(x), cos(x), tan(x), tanh(x), pow(x, x) + pow(x, -3),
                  angle(1 - x) + conj(x) / (x + 1),
                  hypot(real(x), 2) + atan2(imag(x), real(x)) + floor(real(x)) - ceil(imag(x))}),
            expected, is_double(dtype) ? 2e-14 : 5e-6);
    }
  }
}

BOOST_AUTO_TEST_CASE(complex_abs_and_division_do_not_overflow_early) {
  const auto z = list(DType::c64, {{2e38, 2e38}, {3e-30, -4e-30}, {-4, 0}});
  check(rows({abs(z), z / z, z / (z * 0), sqrt(z)}),
        {std::sqrt(8) * 1e38,
         5e-30,
         4,
         1,
         1,
         1,
         {inf, inf},
         {inf, -inf},
         {-inf, nan_value},
         std::sqrt(cdouble(2e38, 2e38)),
         {2e-15, -1e-15},
         {0, 2}},
        1e-6);
}

BOOST_AUTO_TEST_CASE(trigonometric_functions_of_complex_infinities_follow_c, *label("slow")) {
  const auto z = list(DType::c64, std::vector<cdouble>{{inf, -inf}, {inf, 190}});
  const auto sines = values<cfloat>(sin(z));
  const auto cosines = values<cfloat>(cos(z));
  BOOST_CHECK(std::isnan(sines[0].real()) && std::isinf(sines[0].imag()));
  BOOST_CHECK(std::isinf(cosines[0].real()) && std::isnan(cosines[0].imag()));
  BOOST_CHECK(std::isnan(values<cfloat>(tan(z))[1].imag()));
}

BOOST_AUTO_TEST_CASE(each_part_of_a_complex_function_is_accurate_over_the_whole_range) {
  using Wide = std::complex<long double>;
  const std::vector<std::pair<std::string, Wide (*)(const Wide&)>> functions{
      {"exp", std::exp<long double>},   {"log", std::log<long double>},
      {"sqrt", std::sqrt<long double>}, {"sin", std::sin<long double>},
      {"cos", std::cos<long double>},   {"tan", std::tan<long double>},
      {"tanh", std::tanh<long double>}};
  for (const auto dtype : {DType::c64, DType::c128}) {
    const double largest = is_double(dtype) ? DBL_MAX : FLT_MAX;
    const double least = is_double(dtype) ? DBL_MIN : FLT_MIN;
    const double overflow = std::log(largest);
    std::vector<cdouble> points{{0.75, 89.5}, {30, 3e38}, {0.6, 0.8}};
    const std::array parts{0.0,          least,          1e-20,          0.75,
                           1.0,          1.5707963,      19.0,           30.0,
                           overflow - 1, overflow + 0.8, 1.9 * overflow, 0.9 * largest};
    for (const double re : parts) {
      for (const double im : parts) points.insert(points.end(), {{re, im}, {-re, im}, {re, -im}});
    }
    for (int step = 1; step < 30; ++step) points.push_back(std::polar(1.0, 0.1 * step));
    const auto z = list(dtype, points);
    const Host given = to_host(z);
    const Host actual = rows({exp(z), log(z), sqrt(z), sin(z), cos(z), tan(z), tanh(z)});
    const auto is_close = [&](double got, long double exact) {
      if (std::abs(exact) > largest) return got == (exact > 0 ? inf : -inf);
      return std::abs(got - exact) <=
             (is_double(dtype) ? 4e-15 : 2e-6) * std::abs(exact) + 4 * least;
    };
    for (std::size_t at = 0; at < actual.values.size(); ++at) {
      const auto& [name, function] = functions[at / points.size()];
      const auto point = given.values[at % points.size()];
      const Wide exact = function(point);
      const auto got = actual.values[at];
      BOOST_CHECK_MESSAGE(is_close(got.real(), exact.real()) && is_close(got.imag(), exact.imag()),
                          dtype << ' ' << name << point << " is " << got << ", not " << exact);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_complex_value_casts_as_its_real_part_does) {
  const auto single = queue.upload(std::array{cfloat(2.75F, 9), cfloat(-3.5F, 1)});
  const auto twice = queue.upload(std::array{cdouble(2.75, 9), cdouble(-3.5, 1)});
  CHECK_VALUES(values<int>(cast(single, DType::i32)), {2, -3});
  CHECK_VALUES(values<std::int64_t>(cast(twice, DType::i64)), {2, -3});
  CHECK_VALUES(values<float>(cast(queue.eval(cast(twice, DType::f16)), DType::f32)), {2.75, -3.5});
}

// Each in a kernel of its own, where no other type's functions can make up for missing ones.
BOOST_AUTO_TEST_CASE(every_kind_of_cast_compiles, *label("slow")) {
  const std::array dtypes{DType::boolean, DType::i8,  DType::u64, DType::f16,
                          DType::f64,     DType::c64, DType::c128};
  gc::detail::PlanBuilder builder(gc::detail::device_of(context));
  for (const DType from : dtypes) {
    for (const DType to : dtypes)
      BOOST_CHECK_NO_THROW(gc::detail::eval(builder, cast(builder.empty({2}, from), to)));
  }
}

BOOST_AUTO_TEST_SUITE_END()
