// Elementwise functions, generators and printing, against NumPy and SciPy.
#include "support/numpy_oracle.hpp"

using namespace test;
using gc::detail::is_complex;

namespace {

using Unary = Expr (*)(const Expr&);
using Binary = Expr (*)(const Expr&, const Expr&);
#define NAMED(function) \
  { #function, gc::function }
using Unaries = std::vector<std::pair<std::string, Unary>>;
using Binaries = std::vector<std::pair<std::string, Binary>>;

/// OpenCL allows its functions several ulps, and complex ones are made of several.
constexpr Tolerance of_a_function{8};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(functions, NumPy)

BOOST_AUTO_TEST_CASE(transcendental_functions, *label("slow")) {
  const Unaries all{NAMED(expm1), NAMED(log1p), NAMED(log2),  NAMED(log10),
                    NAMED(sinh),  NAMED(cosh),  NAMED(asin),  NAMED(acos),
                    NAMED(atan),  NAMED(asinh), NAMED(acosh), NAMED(atanh)};
  // NumPy's own expm1 and log1p of complex values lose digits near 0, and so need a wider type.
  run("def exactly(f, x): return f(x.astype(np.clongdouble)).astype(x.dtype) if x.dtype.kind == "
      "'c' else f(x)");
  const auto check_all = [&](DType dtype) {
    const auto x = sample("x", {300}, dtype, is_complex(dtype) ? Values::tame : Values::awkward);
    for (std::size_t first = 0; first < all.size(); first += 4) {
      std::vector<std::string> names;
      std::vector<Expr> results;
      for (const auto& [name, function] : std::span(all).subspan(first, 4)) {
        names.push_back("exactly(np." + name + ", x)");
        results.push_back(function(x));
      }
      check(fmt::format("np.stack([{}])", fmt::join(names, ", ")), gc::stack(results),
            of_a_function);
    }
  };
  check_all(DType::c64);
  for_dtypes(1, check_all);
}

BOOST_AUTO_TEST_CASE(inverse_functions_on_their_branch_cuts_and_far_out) {
  Host host(Dims{0});
  for (const double re :
       {0.0, -0.0, 0.5, 1.0, -1.0, 2.0, -2.0, 1e-20, 1e20, -1e37, double{INFINITY}}) {
    for (const double im :
         {0.0, -0.0, 0.5, 1.0, -1.0, 2.0, -2.0, 1e-20, 1e20, -1e37, double{INFINITY}})
      host.values.emplace_back(re, im);
  }
  host.shape = {host.values.size()};
  const auto z = named("z", to_device(host, DType::c64));
  check("np.stack([np.asin(z), np.acos(z), np.atan(z)])", gc::stack({asin(z), acos(z), atan(z)}),
        of_a_function);
  check("np.stack([np.asinh(z), np.acosh(z), np.atanh(z)])",
        gc::stack({asinh(z), acosh(z), atanh(z)}), of_a_function);
}

BOOST_AUTO_TEST_CASE(exact_functions_take_and_give_numpys_types, *label("slow")) {
  for_dtypes(2, [&](DType dtype) {
    const auto x = sample("x", {200}, dtype);
    const auto y = sample("y", {200}, dtype);
    for (const auto& unary :
         Unaries{NAMED(trunc), NAMED(isinf), NAMED(signbit), NAMED(positive), NAMED(logical_not)})
      check_call("np." + unary.first + "(x)", [&] { return unary.second(x); });
    for (const auto& binary : Binaries{NAMED(copysign), NAMED(remainder), NAMED(logical_xor)})
      check_call("np." + binary.first + "(x, y)", [&] { return binary.second(x, y); });
    check_call("np.where(x == y, x, np.nextafter(x, y))",
               [&] { return where(x == y, x, nextafter(x, y)); });
    check_call("np.logaddexp(x, y)", [&] { return logaddexp(x, y); }, {8, 1});
    const auto t = sample("t", {200}, dtype, Values::tame);
    check_call("np.sign(t)", [&] { return sign(t); }, {2});
    check("np.square(t) + np.clip(t, 1, 2)", square(t) + clip(t, 1, 2), {4, 1});
    check("np.where(t != 0, np.reciprocal(t), 0)", where(!!Expr(t), reciprocal(t), 0), {4});
  });
}

BOOST_AUTO_TEST_CASE(ranges_and_constants, *label("slow")) {
  check("np.arange(3, 20, 4)", gc::arange(3, 20, 4));
  check("np.arange(5, -6, -3, np.int8)", gc::arange(5, -6, -3, DType::i8));
  check("np.arange(5, 2)", gc::arange(5, 2));
  check("np.arange(2**63 - 2, 2**63 + 2, dtype=np.uint64)",
        gc::arange(INT64_MAX - 1, (1UL << 63) + 2, DType::u64));
  check("np.arange(1, 1.3, 0.1)", gc::arange(1, 1.3, 0.1), {4});
  for (const int n : {0, 1, 2, 7})
    check(fmt::format("np.linspace(-0.1, 0.7, {})", n), gc::linspace(-0.1, 0.7, n));
  for (const auto& [start, stop] :
       {std::pair{1000., 0.}, {-1., 1.}, {1., 1e-9}, {-3., 7.1}, {2., 2.}})
    check(fmt::format("np.linspace({}, {}, 1001, dtype='f4')", start, stop),
          gc::linspace(start, stop, 1001, DType::f32), {2});
  check("np.linspace(-5, 5, 4, dtype=np.int32)", gc::linspace(-5, 5, 4, DType::i32));
  check("np.full((2, 3), 2.5, np.int16)", gc::full({2, 3}, 2.5, DType::i16));
  check("np.full((2, 3), x, np.complex64)",
        gc::full({2, 3}, sample("x", {3}, DType::f32), DType::c64));
  check_call("np.full(2, 300, np.uint8)", [] { return gc::full({2}, 300, DType::u8); });
  CHECK_FAILS(InvalidArgument, "cannot be counted", gc::arange(0, 1, 0));
}

BOOST_AUTO_TEST_CASE(windows, *label("slow")) {
  run("from scipy.signal import get_window");
  constexpr std::array names{"hann", "hamming", "blackman", "blackmanharris", "flattop"};
  for (std::size_t kind = 0; kind < names.size(); ++kind) {
    for (const int n : {1, 2, 9, 64}) {
      for (const bool periodic : {false, true}) {
        check(fmt::format("get_window('{}', {}, bool({})).astype('f4')", names.at(kind), n,
                          int{periodic}),
              window(static_cast<gc::Window>(kind), n, DType::f32, periodic), {4, 1});
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(tensors_print_as_in_numpy, *label("slow")) {
  const auto check_printed = [&](const Tensor& x) {
    check_text("str(x)", (std::ostringstream() << x).str());
  };
  for (const double lone : {100., 25. / 3, 1e8, 1e17, -0., 3e-5, 0.00012345678901234567}) {
    check_printed(named("x", queue.upload(std::array{lone}, Dims{})));
    check_printed(named("x", queue.upload(std::array{static_cast<float>(lone)}, Dims{})));
    check_printed(named("x", queue.upload(std::array{cdouble(lone - 100, -lone)}, Dims{})));
  }
  for (const DType dtype : gc::detail::all_dtypes) {
    for (const Dims& shape : {Dims{30}, Dims{2, 2, 9}, Dims{0, 3}}) {
      for (const auto values : {Values::awkward, Values::tame, Values::whole})
        check_printed(sample("x", shape, dtype, values));
    }
  }
  check_printed(sample("x", {1001}, DType::f32, Values::tame));
  check_printed(sample("x", {7, 5, 40}, DType::i16));
  BOOST_CHECK_EQUAL((std::ostringstream() << Dims{2, 3} << ' ' << DType::c64).str(), "(2, 3) c64");
  BOOST_CHECK_EQUAL(to_string(queue.sum(gc::arange(5))), "10");
  CHECK_FAILS(InvalidArgument, "refers to nothing", to_string(Tensor()));
}

BOOST_AUTO_TEST_SUITE_END()
