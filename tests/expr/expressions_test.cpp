#include <numeric>

#include "support/support.hpp"

using namespace test;

BOOST_FIXTURE_TEST_SUITE(expressions, Fixture)

BOOST_AUTO_TEST_CASE(rank_0_empty_and_tails) {
  CHECK_VALUES(
      values<float>(queue.upload(std::vector<float>(3, 1)) * queue.upload(std::array{1.F}, {})),
      {1, 1, 1});
  const auto before = context.cache_stats();
  BOOST_CHECK_EQUAL(queue.eval(queue.empty({0, 3}, DType::f64) * 2).shape(), (Dims{0, 3}));
  BOOST_CHECK_EQUAL(context.cache_stats().source_builds + context.cache_stats().disk_hits,
                    before.source_builds + before.disk_hits);
  for (const int offset : {0, 1, 16}) {
    const auto guarded = queue.zeros({64}, DType::f32);
    const auto part = guarded.slice(0, offset, offset + 20);
    queue.assign(part, part + 1);
    std::vector<float> expected(64);
    std::fill_n(expected.begin() + offset, 20, 1);
    BOOST_CHECK(queue.download<float>(guarded) == expected);
  }
}

BOOST_AUTO_TEST_CASE(new_sizes_and_scalars_do_not_compile_again) {
  const auto run = [&](int rows, int columns, double gain) {
    queue.eval(random_tensor({rows, columns}, DType::f32) * gain -
               random_tensor({columns}, DType::f32));
    return context.cache_stats().source_builds + context.cache_stats().disk_hits;
  };
  const auto programs = run(4, 64, 2);
  BOOST_CHECK_EQUAL(run(7, 1001, 0.5), programs);
  BOOST_CHECK_EQUAL(run(300, 3, 0), programs);
}

BOOST_AUTO_TEST_CASE(types_follow_numpy) {
  const auto of = [&](DType dtype) { return queue.empty({1}, dtype); };
  using enum DType;
  for (const auto& [expr, dtype] :
       std::vector<std::pair<Expr, DType>>{{of(f32) * 2.0, f32},
                                           {of(f16) + 1.F, f16},
                                           {of(i8) + 1, i8},
                                           {of(i32) * 2.F, f32},
                                           {of(i32) * 2.0, f64},
                                           {of(boolean) + 1, i64},
                                           {of(f32) * cdouble(0, 1), c64},
                                           {of(f64) * cfloat(0, 1), c128},
                                           {of(i16) / of(i16), f64},
                                           {sqrt(of(u8)), f16},
                                           {sqrt(of(i16)), f32},
                                           {abs(of(c64)), f32},
                                           {of(u8) < 300, boolean},
                                           {make_complex(of(f16), 0), c64},
                                           {make_complex(of(i32), 0), c128},
                                           {floor(of(i32)), i32},
                                           {of(boolean) + of(boolean), boolean},
                                           {where(of(boolean), 1.F, 0), f32}}) {
    BOOST_CHECK_EQUAL(expr.dtype(), dtype);
  }
  CHECK_FAILS(InvalidArgument, "300 is out of range for u8", of(u8) + 300);
  CHECK_FAILS(InvalidArgument, "not f32", of(f32) & 1);
  CHECK_FAILS(InvalidArgument, "not c64", floor(of(c64)));
  CHECK_FAILS(InvalidArgument, "negative power", pow(of(i32), -1));
  CHECK_FAILS(InvalidArgument, "(2,) and (3,)", queue.empty({2}, f32) + queue.empty({3}, f32));
  CHECK_FAILS(InvalidArgument, "clip", clip(queue.empty({2}, f32), 0, queue.empty({3}, f32)));
  CHECK_FAILS(InvalidArgument, "would lose", queue.assign(of(f32), of(c64)));
  CHECK_FAILS(InvalidArgument, "does not broadcast", queue.assign(of(f32), queue.empty({2}, f32)));
  CHECK_FAILS(InvalidArgument, "overlaps itself", queue.assign(of(f32).broadcast_to({2}), 1));
}

BOOST_AUTO_TEST_CASE(overlap_gives_what_a_copy_would) {
  const auto x = queue.eval(gc::arange(5000, DType::i32));
  std::vector<int> expected(5000);
  std::iota(expected.begin(), expected.end(), 0);
  queue.assign(x.slice(0, 1, {}), x.slice(0, 0, -1));
  std::shift_right(expected.begin(), expected.end(), 1);
  expected[0] = 0;
  queue.assign(x, x.slice(0, {}, {}, -1));
  std::ranges::reverse(expected);
  queue.assign(x, roll(x, {-3}, {0}));
  std::rotate(expected.begin(), expected.begin() + 3, expected.end());
  BOOST_CHECK(queue.download<int>(x) == expected);
}

BOOST_AUTO_TEST_CASE(transposed_operands_of_any_shape) {
  for (const Dims& shape : {Dims{2, 67, 130}, Dims{3, 300, 2}, Dims{2, 3, 300}}) {
    const auto view = random_tensor(shape, DType::f32).transpose({0, 2, 1});
    BOOST_CHECK_EQUAL(distance(to_host(queue.eval(view)), to_host(view)), 0);
  }
}

BOOST_AUTO_TEST_CASE(deep_wide_and_shared_expressions_are_split, *label("slow")) {
  const auto x = queue.upload(std::array{0, 1, 2});
  Expr deep = x;
  for (int step = 0; step < 20000; ++step) deep = deep + x;
  CHECK_VALUES(values<int>(deep), {0, 20001, 40002});
  Expr doubled = x;
  for (int step = 0; step < 100; ++step) doubled = maximum(doubled, doubled);
  CHECK_VALUES(values<int>(doubled), {0, 1, 2});
  Expr wide = x;
  std::vector<Expr> many;
  std::string formula = "0";
  for (int step = 0; step < 60; ++step) {
    wide = wide + many.emplace_back(queue.upload(std::array{step, step, 1}));
    formula += " + $" + std::to_string(step);
  }
  BOOST_CHECK_EQUAL(queue.item<std::int64_t>(queue.sum(wide)), 3603);
  CHECK_VALUES(values<int>(apply(formula, DType::i32, many)), {1770, 1770, 60});
}

BOOST_AUTO_TEST_CASE(generators_match_numpy) {
  CHECK_VALUES(values<float>(gc::fftfreq(5, 0.1)), {0, 2, 4, -4, -2});
  CHECK_VALUES(values<double>(gc::rfftfreq(4, 1, DType::f64)), {0, 0.25, 0.5});
  const auto x = queue.eval(gc::arange(6, DType::i32)).reshape({2, 3});
  CHECK_VALUES(values<int>(fftshift(x)), {5, 3, 4, 2, 0, 1});
  CHECK_VALUES(values<int>(ifftshift(x, {-1})), {1, 2, 0, 4, 5, 3});
  CHECK_VALUES(values<int>(roll(x.transpose(), {7}, {})), {5, 0, 3, 1, 4, 2});
  CHECK_VALUES(values<cfloat>(gc::apply("$0 * $1", DType::c64, {x.at(0, 0), 0.5})), {0, 0.5, 1});
  CHECK_FAILS(InvalidArgument, "$1", gc::apply("$1", DType::f32, {x}));
  CHECK_FAILS(BuildError, "nonsense", queue.eval(gc::apply("nonsense($0)", DType::f32, {x})));
}

BOOST_AUTO_TEST_CASE(random_values_are_philox_and_well_distributed) {
  // Philox4x32-10 of a zero counter and key starts 6627e8d5 e169c58d, in its authors' test vectors.
  BOOST_CHECK_EQUAL(values<double>(gc::random_uniform({1}, DType::f64, 0))[0],
                    std::ldexp(0x6627E8D5E169C58DUL >> 11, -53));
  const auto normal = values<double>(gc::random_normal({40000}, DType::f64, 0));
  const double radius = std::sqrt(-2 * std::log(1 - std::ldexp(0x6627E8D5E169C58DUL >> 11, -53)));
  BOOST_CHECK_SMALL(
      normal[0] - radius * std::sin((std::ldexp(0xBC57AC4C9B00DBD8UL >> 11, -53) - 0.5) * M_PI),
      1e-14);
  BOOST_CHECK_SMALL(std::accumulate(normal.begin(), normal.end(), 0.0) / 40000, 0.02);
  BOOST_CHECK_SMALL(
      std::inner_product(normal.begin(), normal.end(), normal.begin(), 0.0) / 40000 - 1, 0.03);
  BOOST_CHECK_SMALL(values<float>(gc::random_normal({4}, DType::f32, 0))[0] - normal[0], 1e-6);
}

BOOST_AUTO_TEST_CASE(an_expression_reads_its_tensors_when_it_is_run) {
  const auto x = queue.upload(std::array{1, 2});
  const Expr doubled = x + x;
  queue.write(x, std::array{3, 4});
  CHECK_VALUES(values<int>(doubled), {6, 8});
}

BOOST_AUTO_TEST_CASE(apply_has_complex_arithmetic_and_errors_in_the_users_terms) {
  const auto z = queue.upload(std::array{cfloat(1, 2)});
  CHECK_VALUES(values<cfloat>(gc::apply("cmul($0, $0) + $0 * $0", DType::c64, {z})),
               {cfloat(-2, 8)});
  CHECK_VALUES(values<cfloat>(
                   gc::apply("cpow($0, 2) + cdiv($0, 2.0f) + cmul($1, $0)", DType::c64, {z, 2.0f})),
               {cfloat(-0.5, 9)});
  CHECK_FAILS(BuildError, "takes a complex value",
              queue.eval(gc::apply("csqrt($0.x)", DType::c64, {z})));
  const auto message = message_of<gc::BuildError>(
      [&] { queue.eval(gc::apply("$0.x + oops", DType::f32, {z}) + 1); });
  BOOST_TEST_INFO(message);
  BOOST_CHECK(message.starts_with("apply: '$0.x + oops' from (c64) to f32 does not compile: ") &&
              message.find("'oops'") != std::string::npos &&
              message.find(".cl") == std::string::npos);
}

BOOST_AUTO_TEST_CASE(a_kernel_is_named_after_its_formula) {
  const TestFolder folder;
  gc::Queue strict{
      gc::Context({.cache = {.dir = folder / "cache", .mode = gc::CacheMode::require}})};
  const auto z = strict.empty({4}, DType::c64);
  const auto x = strict.empty({4}, DType::f32);
  CHECK_FAILS(CacheMiss, "map: (abs(x1) + x2) * s1 -> f32, with x1: c64, x2: f32",
              strict.eval((abs(z) + x) * 2));
  CHECK_FAILS(CacheMiss, "reduce: argmax(x1) of f32, with x1: f32", strict.argmax(x));
}

BOOST_AUTO_TEST_SUITE_END()
