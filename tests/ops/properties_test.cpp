// Random expressions over random views, against a host evaluator. PROPERTY_ROUNDS runs more.
#include "core/shape.hpp"
#include "support/support.hpp"

using namespace test;

namespace {

struct Sample {
  Expr expr;
  Host host;
};

struct Generator : Fixture {
  int below(std::int64_t limit) {
    return static_cast<int>(random() % static_cast<std::uint64_t>(limit));
  }

  /// Of small whole numbers, so that every dtype computes exactly. Permuted, offset and stepped.
  Tensor view(const Dims& shape, DType dtype) {
    std::vector<int> order(shape.size());
    std::iota(order.begin(), order.end(), 0);
    if (below(2) == 0) std::ranges::shuffle(order, random);
    Dims stored;
    Dims steps;
    Dims back = shape;
    for (const int axis : order) {
      back[axis] = std::ssize(steps);
      steps.push_back(std::array{1, 1, 1, -1, 2}[static_cast<std::size_t>(below(5))]);
      stored.push_back(shape[axis] * std::abs(steps[-1]) + below(2));
    }
    Host host(stored);
    for (auto& value : host.values) value = below(9) - 4;
    auto tensor = to_device(host, dtype);
    for (int at = 0; at < std::ssize(steps); ++at) {
      tensor =
          tensor
              .slice(at,
                     stored[at] - shape[order[static_cast<std::size_t>(at)]] * std::abs(steps[at]),
                     {})
              .slice(at, {}, {}, steps[at]);
    }
    return tensor.transpose(back);
  }

  Sample leaf(const Dims& shape) {
    Dims own;
    for (int axis = below(4) == 0 ? below(std::ssize(shape) + 1) : 0; axis < std::ssize(shape);
         ++axis)
      own.push_back(below(5) == 0 ? 1 : shape[axis]);
    const auto tensor = view(own, std::array{DType::i32, DType::i64, DType::f32,
                                             DType::f64}[static_cast<std::size_t>(below(4))]);
    return {tensor, to_host(tensor)};
  }

  Sample tree(const Dims& shape, int depth) {
    if (depth == 0) return leaf(shape);
    const auto a = tree(shape, depth - 1);
    const auto b = tree(shape, below(depth));
    const int scalar = below(5) + 1;
    const std::vector<std::pair<Expr, std::function<double(double, double)>>> operations{
        {a.expr + b.expr, std::plus<>()},
        {a.expr * b.expr, std::multiplies<>()},
        {abs(a.expr) - b.expr * scalar,
         [=](double x, double y) { return std::abs(x) - y * scalar; }},
        {where(a.expr < b.expr, -a.expr, b.expr),
         [](double x, double y) { return x < y ? -x : y; }},
        {minimum(floor_divide(a.expr, scalar), b.expr),
         [=](double x, double y) { return std::min(std::floor(x / scalar), y); }}};
    const auto& [expr, function] =
        operations[static_cast<std::size_t>(below(std::ssize(operations)))];
    Host host(expr.shape());
    for (const auto& index : indices(host.shape))
      host[index] = function(a.host.at(index).real(), b.host.at(index).real());
    return {expr, host};
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(properties, Generator)

BOOST_AUTO_TEST_CASE(random_expressions_over_random_views, *label("slow")) {
  for (int seed = 0; seed < number_from_environment("PROPERTY_ROUNDS", 16); ++seed) {
    BOOST_TEST_CONTEXT("seed " << seed) {
      random.seed(static_cast<std::uint64_t>(seed));
      Dims shape;
      for (int axes = below(5); axes > 0; --axes) shape.push_back(1 + below(axes == 1 ? 40 : 6));
      const auto [expr, host] = tree(shape, 1 + below(3));
      const auto out = view(shape, DType::f64);
      queue.assign(out, expr);
      Host broadcast(shape);
      for (const auto& index : indices(shape)) broadcast[index] = host.at(index);
      BOOST_CHECK_EQUAL(distance(to_host(out), broadcast), 0);

      if (host.shape.empty()) continue;
      const int axis = below(std::ssize(host.shape));
      Host sums(gc::detail::with(host.shape, axis, 1));
      for (const auto& index : indices(host.shape)) sums[index] += host.at(index);
      BOOST_CHECK_EQUAL(
          distance(to_host(queue.sum(expr, {.axes = {axis}, .keepdims = true})), sums), 0);
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()
