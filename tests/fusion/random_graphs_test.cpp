// Seeded graphs of transforms, stencils, formulas, views and reductions, against the same graph
// with each node in memory. RANDOM_GRAPHS sets how many, and FIRST_GRAPH the first seed.
#include "api/context_state.hpp"
#include "graph/carrying.hpp"
#include "support/support.hpp"

using namespace test;
using namespace gc::detail;

namespace {

struct RandomGraph : Fixture {
  using Change = std::function<Expr(const Expr&)>;

  std::int64_t below(std::int64_t limit) {
    return static_cast<std::int64_t>(random() % static_cast<std::uint64_t>(limit));
  }
  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[below(std::ssize(choices))];
  }
  Dims shape() const { return stepwise.shape(); }
  int any_axis() { return static_cast<int>(below(rank_of(shape()))); }

  /// A transform then has no formula in its kernels, not even for padding.
  Tensor one_kernel_at_a_time(const Expr& step) {
    const auto source = node_of(step).source();
    if (!source || source->operation != Operation::transform) return queue.eval(step);
    const Expr input = Internals::expr(source->arguments[0]);
    return fft_planner_of(queue).run(Internals::stream(queue), {spec_of(*source), input, Tensor()});
  }

  void add(const std::string& name, const Change& change) {
    story += fmt::format(" {} {}", shape(), name);
    lazy = change(*lazy);
    stepwise = one_kernel_at_a_time(change(stepwise));
  }

  void add_formula() {
    Dims lengths = shape();
    if (below(2) == 0) lengths[any_axis()] = 1;
    const auto other = random_tensor(lengths, real_of(stepwise.dtype()));
    if (below(2) == 0) return add("product", [&](const Expr& x) { return x * other; });
    add("formula", [&](const Expr& x) { return x + abs(x) * cos(other); });
  }

  void add_view() {
    const int axis = any_axis();
    const auto length = shape()[axis], start = below(divide_up(length, 2)),
               stop = length - below(divide_up(length, 3));
    switch (below(5)) {
      case 0: return add("transpose", [](const Expr& x) { return x.transpose(); });
      case 1: return add("flip", [&](const Expr& x) { return flip(x, {axis}); });
      case 2: return add("roll", [&](const Expr& x) { return roll(x, {start + 1}, {axis}); });
      default:
        return add("crop",
                   [&](const Expr& x) { return x.slice(axis, start, std::max(stop, start + 1)); });
    }
  }

  /// Perhaps with a formula and the way back.
  void add_transform(int long_axis) {
    gc::FftOptions options{
        .axes = {long_axis < 0 ? any_axis() : long_axis},
        .norm = one_of({gc::Norm::backward, gc::Norm::ortho, gc::Norm::forward})};
    if (const int axis = any_axis(); below(3) == 0 && axis != options.axes[0])
      options.axes.push_back(axis);
    for (const auto length : pick(shape(), options.axes))
      options.sizes.push_back(below(2) == 0 ? length
                                            : std::max<std::int64_t>(length + below(7) - 2, 1));
    if (long_axis >= 0) options.sizes[0] = one_of({16384, 20250, 19683});
    const bool is_real = !is_complex(stepwise.dtype()) && below(3) != 0;
    const bool is_inverse = !is_real && below(3) == 0;
    const auto name = fmt::format("along {} to {}", options.axes, options.sizes);
    if (is_inverse && below(2) == 0)
      return add("irfft " + name, [&](const Expr& x) { return irfft(x, options); });
    add((is_real ? "rfft " : "fft ") + name, [&](const Expr& x) {
      return is_real ? rfft(x, options) : is_inverse ? ifft(x, options) : fft(x, options);
    });
    if (below(2) == 0) return;
    add_formula();
    add("back", [&](const Expr& x) {
      return is_real ? irfft(x, options) : is_inverse ? fft(x, options) : ifft(x, options);
    });
  }

  void add_stencil() {
    Dims lengths = filled(rank_of(shape()), 1);
    for (int axis = 0; axis < rank_of(lengths); ++axis) lengths[axis] += below(3);
    const auto taps = random_tensor(lengths, real_of(stepwise.dtype()));
    const auto mode = one_of({gc::ConvolveMode::full, gc::ConvolveMode::same});
    add(fmt::format("convolve {}", lengths),
        [&](const Expr& x) { return convolve(x, taps, {.mode = mode}); });
  }

  void add_reduction() {
    gc::ReduceOptions options{.axes = {any_axis()}, .keepdims = true};
    if (const int axis = any_axis(); below(2) == 0 && axis != options.axes[0])
      options.axes.push_back(axis);
    const auto name = fmt::format(" over {}", options.axes);
    // It makes sure that no two values are nearly equal.
    const auto noise = random_tensor(shape(), DType::f32);
    switch (below(3)) {
      case 0: return add("mean" + name, [&](const Expr& x) { return mean(x * noise, options); });
      case 1: return add("max" + name, [&](const Expr& x) { return max(abs(x), options); });
      default:
        return add("argmin" + name,
                   [&](const Expr& x) { return argmin(real(x) + noise, options); });
    }
  }

  void check_graph(int seed) {
    random.seed(static_cast<std::uint64_t>(seed));
    Dims lengths;
    for (auto rank = 1 + below(3); rank > 0; --rank)
      lengths.push_back(one_of({1, 3, 8, 12, 17, 30, 67}));
    const bool is_long = below(6) == 0 && lengths.size() < 3 && !is_simulator(context.device());
    const int long_axis = is_long ? static_cast<int>(below(rank_of(lengths))) : -1;
    if (is_long) lengths[long_axis] = 16384;
    stepwise = random_tensor(
        lengths, one_of({DType::f32, DType::f32, DType::c64, DType::c64, DType::f64, DType::c128}));
    lazy = stepwise;
    const bool has_doubles = gc::detail::is_double(stepwise.dtype());
    story = fmt::format("seed {}: {}", seed, stepwise.dtype());
    if (below(3) == 0 && !is_long) add_view();
    if (below(2) == 0) add_formula();
    const bool has_stencils = seed % 3 == 0 && lengths.size() > 1;
    if (has_stencils && !is_long) add_stencil();
    add_transform(long_axis);
    if (has_stencils) add_stencil();
    if (below(2) == 0) add_view();
    if (below(2) == 0) add_formula();
    if (below(5) == 0 && !is_long) add_transform(-1);
    if (below(3) == 0) add_reduction();
    BOOST_TEST_INFO(story);
    BOOST_CHECK_LT(distance(to_host(queue.eval(*lazy)), to_host(stepwise)),
                   has_doubles ? 1e-13 : 2e-5);
  }

  std::optional<Expr> lazy;
  Tensor stepwise;
  std::string story;
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(random_graphs, RandomGraph)

BOOST_AUTO_TEST_CASE(fused_and_one_node_at_a_time_agree, *label("slow")) {
  const int first = number_from_environment("FIRST_GRAPH", 1);
  for (int seed = first; seed < first + number_from_environment("RANDOM_GRAPHS", 3); ++seed)
    check_graph(seed);
}

BOOST_AUTO_TEST_SUITE_END()
