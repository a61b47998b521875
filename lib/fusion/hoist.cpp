#include "fusion/hoist.hpp"

#include "expr/rewriter.hpp"
#include "ops/map.hpp"

namespace gpucompute::detail {
namespace {

bool is_costly(const NodePtr& node) {
  using enum Operation;
  constexpr std::array cheap{load,     scalar, cast,     conj,     real,        imag,
                             negative, add,    subtract, multiply, make_complex};
  return is_inexact(node->dtype) && std::ranges::find(cheap, node->operation) == cheap.end();
}

}  // namespace

Expr hoist_repeated_work(Encoder& encoder, const Expr& formula) {
  const auto size = product(formula.shape());
  Rewriter rewriter(formula, [&](const Node& node) { return product(node.shape) == size; });
  return rewriter.run([&](const NodePtr& node) {
    for (const auto& argument : node->arguments) {
      // A kernel computes a single value once by itself.
      const auto count = product(argument->shape);
      auto& part = rewriter.current(argument);
      if (count > 1 && count < size &&
          std::ranges::any_of(Rewriter(Internals::expr(part)).order(), is_costly))
        part = Internals::node(eval(encoder, Internals::expr(part)));
    }
    return rewriter.rebuilt(node);
  });
}

}  // namespace gpucompute::detail
