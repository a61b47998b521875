// Views of formulas, and the functions that pick, repeat and join elements.
#include "core/shape.hpp"
#include "support/numpy_oracle.hpp"

using namespace test;
using gc::IndexMode;
using gc::PadMode;

namespace {

constexpr std::array pad_modes{"constant", "edge", "reflect", "symmetric", "wrap"};

/// An expression, with the Python that it should equal.
struct Twin {
  Expr expr;
  std::string python;
};

struct Rearranger : NumPy {
  Twin rearranged(const Twin& twin) {
    const Expr& x = twin.expr;
    const Dims shape = x.shape();
    const int axis = static_cast<int>(below(std::ssize(shape)));
    const auto length = shape[axis];
    const auto number = below(length) + 1;
    const auto python = [&](std::string_view pattern) {
      return fmt::format(fmt::runtime(pattern), twin.python, axis, number);
    };
    switch (below(12)) {
      case 0: return {x.transpose(), python("{0}.T")};
      case 1: return {flip(x, {axis}), python("np.flip({0}, {1})")};
      case 2:
        return {x.reshape({-1, length}), fmt::format("{}.reshape(-1, {})", twin.python, length)};
      case 3:
        return {x.slice(axis, number - 1, {}, 2),
                python("{0}[(slice(None),) * {1} + (slice({2} - 1, None, 2),)]")};
      case 4:
        return {x.sliding_window(axis, number),
                python("np.lib.stride_tricks.sliding_window_view({0}, {2}, {1})")};
      case 5: return {roll(x, {number}, {axis}), python("np.roll({0}, {2}, {1})")};
      case 6: return {tile(x, {2, 1}), python("np.tile({0}, (2, 1))")};
      case 7:
        return {gc::concatenate({x, x.slice(axis, 0, number), x}, axis),
                python("(lambda a: np.concatenate([a, a.take(range({2}), {1}), a], {1}))({0})")};
      case 8: return {where(x == 0, 1, x), python("(lambda a: np.where(a == 0, 1, a))({0})")};
      case 9: {
        const auto name = fmt::format("i{}", ++index_arrays);
        return {take(x, sample_integers(name, {3}, -length, length), axis),
                python("np.take({0}, " + name + ", {1})")};
      }
      default: {
        const auto mode = static_cast<std::size_t>(below(pad_modes.size()));
        return {pad(x, {.before = {number}, .after = {1}, .mode = static_cast<PadMode>(mode)}),
                python(std::string("np.pad({0}, ({2}, 1), '") + pad_modes.at(mode) + "')")};
      }
    }
  }

  int index_arrays = 0;
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(indexing, Rearranger)

BOOST_AUTO_TEST_CASE(random_chains_of_rearrangements, *label("slow")) {
  for_dtypes(14, [&](DType dtype) {
    const Dims shape{1 + below(4), 1 + below(5)};
    Twin twin{where(sample("mask", {shape[1]}, DType::boolean), sample("x", shape, dtype),
                    sample("y", {shape[0], 1}, dtype)),
              "np.where(mask, x, y)"};
    for (auto steps = 1 + below(4); steps > 0; --steps) twin = rearranged(twin);
    check(twin.python, twin.expr);
  });
}

BOOST_AUTO_TEST_CASE(take_in_every_mode) {
  const auto x = sample("x", {4, 5, 3}, DType::f32);
  const auto wild = sample_integers("wild", {2, 6}, -20, 20, DType::i16);
  check("np.take(x, wild, 1, mode='wrap')", take(x, wild, 1, IndexMode::wrap));
  check("np.take(x, wild, -1, mode='clip')", take(x, wild, -1, IndexMode::clip));
  check("np.take(x, -2, 0)", take(x, -2, 0));
  check("np.take(x, none, 1)", take(x, sample_integers("none", {0}, 0, 1), 1));
  check("np.take_along_axis(x, i, 1)",
        take_along_axis(x, sample_integers("i", {1, 7, 3}, -5, 5), 1));
  check("np.take(x, [2**64 - 1 & 3], 0)",
        take(x, queue.upload(std::array{UINT64_MAX}), 0, IndexMode::wrap));
  CHECK_FAILS(InvalidArgument, "must be integers", take(x, x, 0));
  CHECK_FAILS(InvalidArgument, "the axis is empty", take(x.slice(0, 0, 0), wild, 0));
}

BOOST_AUTO_TEST_CASE(borders_of_any_width, *label("slow")) {
  for (std::size_t mode = 0; mode < pad_modes.size(); ++mode) {
    const auto x = named("x", random_tensor({3, 4}, DType::f32));
    for (const int width : {2, 11}) {
      check(
          fmt::format("np.pad(x, (({0}, 1), (0, {0})), '{1}')", width, pad_modes.at(mode)),
          pad(x, {.before = {width, 0}, .after = {1, width}, .mode = static_cast<PadMode>(mode)}));
    }
  }
  const auto none = sample("none", {0, 2}, DType::c64);
  check("np.pad(none, 1, constant_values=2j)",
        pad(none, {.before = {1}, .after = {1}, .value = {0, 2}}));
  check_call("np.pad(none, 1, 'edge')",
             [&] { return pad(none, {.before = {1}, .after = {1}, .mode = PadMode::edge}); });
  CHECK_FAILS(InvalidArgument, "is not one that u8 holds",
              pad(gc::arange(3, DType::u8), {.before = {1}, .value = -1}));
}

BOOST_AUTO_TEST_CASE(repeats_differences_and_triangles, *label("slow")) {
  for_dtypes(1, [&](DType dtype) {
    const auto x = sample("x", {2, 4, 5}, dtype, Values::whole);
    check("np.repeat(x, 3, 1)", repeat(x, 3, 1));
    check("np.repeat(x, n, -1)", queue.repeat(x, sample_integers("n", {5}, 0, 3), -1));
    check("np.diff(x, 2, 1)", diff(x, 2, 1));
    check("np.diff(x, 9)", diff(x, 9));
    check("np.tril(x, -1)", tril(x, -1));
    check("np.triu(x, 2)", triu(x, 2));
    check("np.eye(3, 5, 1, x.dtype)", gc::eye(3, 5, 1, dtype));
    CHECK_FAILS(InvalidArgument, "negative", queue.repeat(x, gc::arange(-1, 1), 0));
    CHECK_FAILS(InvalidArgument, "needs one or 4", queue.repeat(x, gc::arange(3), 1));
  });
}

BOOST_AUTO_TEST_CASE(joining_promotes_and_takes_any_number_of_parts, *label("slow")) {
  const auto a = sample("a", {2, 3}, DType::i8);
  const auto b = sample("b", {2, 0}, DType::u8);
  const auto c = sample("c", {2, 5}, DType::f16);
  check("np.concatenate([a, b, c], 1)", gc::concatenate({a, b, c}, 1));
  check("np.concatenate([a, c] * 20, -1)[:, ::-3]", gc::concatenate(
                                                        [&] {
                                                          std::vector<Expr> parts;
                                                          for (int pair = 0; pair < 20; ++pair)
                                                            parts.insert(parts.end(), {a, c});
                                                          return parts;
                                                        }(),
                                                        -1)
                                                        .slice(1, {}, {}, -3));
  check("np.stack([a[0, 0], a[1, 2]])", gc::stack({a.at(0, 0).at(0, 0), a.at(0, 1).at(0, 2)}));
  CHECK_FAILS(InvalidArgument, "may differ only along axis 0", gc::concatenate({a, c}));
}

BOOST_AUTO_TEST_CASE(an_output_may_be_what_is_rearranged) {
  const auto x = named("x", random_tensor({300}, DType::f32));
  queue.assign(x, take(x, sample_integers("i", {300}, 0, 300), 0));
  queue.assign(x, gc::concatenate({x.slice(0, 100, {}), flip(x.slice(0, {}, 100))}));
  check("np.concatenate([x[i][100:], x[i][99::-1]])", x);
}

BOOST_AUTO_TEST_CASE(whatever_reads_a_tensor_takes_a_formula, *label("slow")) {
  const auto x = named("x", random_tensor({40}, DType::f32));
  const auto frames = x.sliding_window(0, 8, 3);
  run("frames = np.lib.stride_tricks.sliding_window_view(x, 8)[::3]");
  check("frames @ frames.T", queue.gemm(frames, frames, {.op_b = gc::Op::transpose}), {8, 8});
  check("(2 * frames) @ np.cumsum(frames, 0).T",
        queue.gemm(2 * frames, cumsum(frames, 0).transpose()), {8, 50});
  check("np.fft.rfft(frames)", queue.rfft(frames), {8, 8});
  for (int again = 0; again < 3; ++again) {
    const auto i = sample_integers("i", {8}, -40, 40);
    check("np.fft.fft(x[i] - x.mean())", queue.fft(take(x, i, 0) - mean(x)), {8, 8});
  }
  BOOST_CHECK_EQUAL(queue.explain_fft(gc::Transform::fft, sort(x)).axes.size(), 1);

  const Expr squares = square(gc::arange(3));
  BOOST_CHECK_EQUAL(queue.item<std::int64_t>(sum(squares)), 5);
  CHECK_VALUES(queue.download<std::int64_t>(squares), {0, 1, 4});
  std::vector<std::int64_t> host(3);
  queue.read(flip(squares), host);
  CHECK_VALUES(host, {4, 1, 0});
  queue.read_async(squares, host).wait();
  CHECK_VALUES(host, {0, 1, 4});
  const TestFolder folder;
  save_npy(queue, folder / "squares.npy", squares);
  check("np.arange(3) ** 2", load_npy(queue, folder / "squares.npy"));
}

BOOST_AUTO_TEST_CASE(a_stencil_in_a_loop_stays_small, *label("slow") * needs_speed()) {
  Expr rolled = sample("u", {70}, DType::f64, Values::tame), cropped = rolled;
  run("v = u");
  for (int step = 0; step < 30; ++step) {
    rolled = (roll(rolled, {1}, {0}) + roll(rolled, {-1}, {0})) / 2;
    cropped = (cropped.slice(0, 2, {}) + cropped.slice(0, 0, -2)) / 2;
    run("u = (np.roll(u, 1) + np.roll(u, -1)) / 2; v = (v[2:] + v[:-2]) / 2");
  }
  check("u", rolled);
  check("v", cropped);
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(bad_indices, Fixture)

BOOST_AUTO_TEST_CASE(the_next_wait_names_one_and_only_that_wait) {
  const auto x = queue.upload(std::array{10, 20, 30});
  const auto pick = [&](std::int64_t index) {
    return queue.eval(take(x, queue.upload(std::array<std::int64_t, 2>{1, index}), 0));
  };
  for (const std::int64_t index : {3L, -4L, INT64_MAX - 1, INT64_MIN}) {
    const auto picked = pick(index);
    CHECK_FAILS(InvalidArgument,
                fmt::format("take: the index {} is out of range for an axis of length 3", index),
                queue.finish());
    CHECK_VALUES(queue.download<int>(picked), {20, 10});
  }
  CHECK_FAILS(InvalidArgument, "the index 7", queue.download<int>(pick(7)));
  CHECK_FAILS(InvalidArgument, "the index 9223372036854775807 or more is out of range",
              queue.download<int>(pick(INT64_MAX)));
  CHECK_FAILS(InvalidArgument, "the index 9223372036854775807 or more",
              queue.download<int>(take(x, queue.upload(std::array{UINT64_MAX}), 0)));

  pick(0);
  const auto before = queue.mark();
  pick(8);
  const auto after = queue.mark();
  for (int marks = 0; marks < 20; ++marks) pick(9), queue.mark();
  before.wait();
  CHECK_FAILS(InvalidArgument, "the index 8", after.wait());
  after.wait();
  message_of<gc::InvalidArgument>([&] { queue.finish(); });
  queue.finish();

  pick(5);
  queue.mark();
  pick(0);
  CHECK_FAILS(InvalidArgument, "the index 5", queue.finish());
  pick(6);
  BOOST_CHECK_NE(warnings_of([&] { queue = gc::Queue(context); }).find("the index 6"),
                 std::string::npos);
}

BOOST_AUTO_TEST_CASE(scatter_skips_one_and_touches_nothing_around_its_tensor) {
  const auto all = queue.zeros({5}, DType::i32);
  for (const auto combine : {gc::Combine::assign, gc::Combine::add}) {
    queue.scatter(all.slice(0, 1, 4), queue.upload(std::array{3, 1}), 7, {.combine = combine});
    CHECK_FAILS(InvalidArgument, "scatter: the index 3", queue.finish());
  }
  CHECK_VALUES(queue.download<int>(all), {0, 0, 14, 0, 0});
}

BOOST_AUTO_TEST_SUITE_END()
